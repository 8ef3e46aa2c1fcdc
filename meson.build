project('perch', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'optimization=2', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  # Callbacks share a signature, and table rows leave out what is zero.
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  # Copying small structs through vector registers stalls the counting loops.
  '-fno-tree-slp-vectorize',
  language: 'c',
)

libraries = [
  dependency('threads'),
  dependency('libelf'),
  dependency('libdw'),
  dependency('libbpf', version: '>= 1.1'),
  dependency('libdeflate'),
  dependency('jansson'),
  dependency('liblzma'),
  dependency('libzstd'),
  dependency('zlib'),
  dependency('ncursesw'),
  dependency('capstone', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  dependency('libarchive').partial_dependency(includes: true),
  dependency('libdebuginfod').partial_dependency(includes: true),
  dependency('libtraceevent', include_type: 'system'),
  cc.find_library('iberty'),
  cc.find_library('m'),
  cc.find_library('unistring'),
  cc.find_library('Zydis'),
]

# libpfm4 has no pkg-config file, and is loaded only when it is needed.
cc.has_header('perfmon/pfmlib_perf_event.h', required: true)

subdir('src')
perch = executable('perch', 'src/cli/main.c', dependencies: core, install: true)

install_data('README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'LICENSE',
  install_dir: get_option('docdir'))
install_subdir('docs', install_dir: get_option('docdir'))

# The new binary describes its own commands and options, which a cross build may be unable to run.
generated = []
if meson.can_run_host_binaries()
  share = custom_target(
    output: 'share',
    command: [files('scripts/generate'), perch, '@OUTPUT@'],
    depend_files: ['packaging/completion.bash', 'packaging/completion.zsh', 'packaging/perch.man'],
  )
  subdir('packaging')
endif

subdir('tests')
subdir('bench')
subdir('demo')
