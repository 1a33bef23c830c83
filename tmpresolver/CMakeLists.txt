lateconf_library(tmpresolver support)
