cmake_minimum_required(VERSION 3.21)
project(water LANGUAGES NONE)

include(spillscope.cmake)

spillscope_shader(water_vertex SOURCE shaders/water.vert TARGETS a630 g13 t860)
spillscope_shader(water_fragment SOURCE shaders/water.frag TARGETS a630 g13 t860 VARIANTS low high)
