sources += files(
  'arch.c',
  'arm64.c',
  'arm64_arithmetic.c',
  'arm64_effect.c',
  'arm64_jump_table.c',
  'arm64_memory.c',
  'arm64_steps.c',
  'i386.c',
  'x86_64.c',
  'x86_code.c',
  'x86_effect.c',
  'x86_steps.c',
)
