mod editor;
mod edits;
mod execution;
mod interface;
mod messages;
