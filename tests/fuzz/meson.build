binary_loader = static_library('binary-loader', 'binary.c',
  include_directories: '..',
  dependencies: core,
  build_by_default: false,
)

fuzz_targets = []
foreach name : [
  'btf_types',
  'config',
  'demangle',
  'dwarf_types',
  'elf_symbols',
  'event_list',
  'go_table',
  'jit_dump',
  'kcore',
  'line_table',
  'location_list',
  'package_index',
  'recording',
  'split_unit',
  'steps',
  'symbol_list',
  'tarball',
  'time_ranges',
  'unwind',
]
  fuzz_targets += executable(name, name + '.c', get_option('fuzz') ? [] : 'replay.c',
    c_args: '-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root()),
    link_with: binary_loader,
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    include_directories: '..',
    dependencies: core,
    build_by_default: false,
  )
endforeach
alias_target('fuzz-targets', fuzz_targets)
fixtures += fuzz_targets

areas += {'fuzz': files('fuzz_test.c')}
