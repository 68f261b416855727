# meson setup build --native-file rdclink.ini
project('example', 'cpp', 'cuda')
add_project_arguments('-rdc=true', '-arch=sm_90', language: 'cuda')

provider = shared_library('provider', '../sources/provider.cu')
consumer = shared_library('consumer', '../sources/consumer.cu', link_with: provider)

# Meson skips a relink while a library's exported symbols stay the same, so the program must also
# depend on the files of all libraries with device code.
device_code = custom_target(input: [consumer, provider], output: 'device_code.stamp',
                            command: ['touch', '@OUTPUT@'])
executable('run', '../sources/main.cpp', link_with: consumer, link_depends: device_code)
