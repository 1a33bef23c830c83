import lateconf

lateconf.install()
