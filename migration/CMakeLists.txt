lateconf_library(migration config)
