//! The GLSL preprocessor and parser.
