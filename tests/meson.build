# The tests look for its lines, stubs and frames, so it is built the same way in every configuration.
spin = executable('spin', 'fixtures/spin.c',
  c_args: ['-fno-omit-frame-pointer', '-fplt'],
  override_options: ['optimization=0', 'debug=true', 'b_sanitize=none', 'b_lto=false'],
  build_by_default: false,
)

builder = declare_dependency(
  link_with: static_library('builder', 'support/program.c', 'support/recording.c',
    dependencies: core,
    build_by_default: false,
  ),
  include_directories: include_directories('.'),
  dependencies: core,
)

subdir('fuzz')

cmocka = dependency('cmocka', required: false)
if cmocka.found()
  suite = executable('suite',
    'support/compiled.c',
    'support/hardware.c',
    'support/screen.c',
    'support/test.c',
    'unit/base_test.c',
    'unit/binary_test.c',
    'unit/capture_test.c',
    'unit/cli_test.c',
    'unit/flame_test.c',
    'unit/instruction_test.c',
    'unit/live_test.c',
    'unit/machine_test.c',
    'unit/short_name_test.c',
    'end_to_end/annotate_test.c',
    'end_to_end/blocks_test.c',
    'end_to_end/branch_test.c',
    'end_to_end/command_line_test.c',
    'end_to_end/data_format_test.c',
    'end_to_end/data_type_test.c',
    'end_to_end/diff_test.c',
    'end_to_end/export_test.c',
    'end_to_end/format_test.c',
    'end_to_end/fuzz_test.c',
    'end_to_end/graph_test.c',
    'end_to_end/history_test.c',
    'end_to_end/hybrid_test.c',
    'end_to_end/inline_test.c',
    'end_to_end/install_test.c',
    'end_to_end/jit_test.c',
    'end_to_end/record_test.c',
    'end_to_end/report_test.c',
    'end_to_end/script_test.c',
    'end_to_end/search_test.c',
    'end_to_end/sum_test.c',
    'end_to_end/symbols_test.c',
    'end_to_end/terminal_test.c',
    'end_to_end/top_test.c',
    'end_to_end/tracepoint_test.c',
    'end_to_end/tui_code_test.c',
    'end_to_end/tui_histogram_test.c',
    'end_to_end/type_tracking_test.c',
    'end_to_end/unwind_test.c',
    'end_to_end/web_test.c',
    c_args: [
      '-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
      '-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root()),
    ],
    dependencies: [builder, cmocka],
    build_by_default: false,
  )
  alias_target('test-programs', suite, spin, perch, fuzz_targets)
endif
