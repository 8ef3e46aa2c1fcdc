sources += files(
  'decompressor.c',
  'libarchive.c',
  'tarball.c',
  'tarball_writer.c',
  'unpack.c',
)
