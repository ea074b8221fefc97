mod builder;
mod text;
mod verify;
