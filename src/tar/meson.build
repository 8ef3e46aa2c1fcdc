sources += files(
  'libarchive.c',
  'plain_reader.c',
  'tarball.c',
  'tarball_writer.c',
  'unpack.c',
)
