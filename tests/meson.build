# The tests look for its lines, stubs and frames, so it is built the same way in every configuration.
spin = executable('spin', 'fixtures/spin.c',
  c_args: ['-fno-omit-frame-pointer', '-fplt'],
  link_args: '-fuse-ld=bfd',
  override_options: ['optimization=0', 'debug=true', 'b_sanitize=none', 'b_lto=false'],
  build_by_default: false,
)

builder = declare_dependency(
  link_with: static_library('builder', 'support/program.c', 'support/recording.c',
    'support/recording_file.c',
    dependencies: core,
    build_by_default: false,
  ),
  include_directories: include_directories('.'),
  dependencies: core,
)

# Each area adds its test files to `areas`, and any programs that its tests run to `fixtures`.
areas = {}
fixtures = [perch, spin]
foreach area : [
  'advise', 'c2c',
  'annotate', 'archive', 'base', 'binary', 'capture', 'cli', 'columns', 'counting', 'datatype', 'diff', 'export', 'fuzz',
  'install', 'kernel', 'memory', 'report', 'script', 'selection', 'stack', 'time', 'tui', 'web',
]
  subdir(area)
endforeach
subdir('support')

if cmocka.found()
  # These start first, so that the other areas fill the remaining cores.
  slowest_areas = ['binary', 'export', 'report', 'web']
  suites = []
  foreach area, sources : areas
    suite = executable('test-' + area, sources, dependencies: harness, build_by_default: false)
    test(area, suite, depends: fixtures, timeout: 1800,
      priority: area in slowest_areas ? 1 : 0,
    )
    suites += suite
  endforeach
  alias_target('test-programs', suites, fixtures)
endif
