mod interpreter;
mod sampling;
