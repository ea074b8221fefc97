---@type vim.lsp.Config
return {
  cmd = { "spillscope", "lsp" },
  filetypes = { "glsl", "wgsl", "wesl" },
  root_markers = { "spillscope.toml", ".git" },
  init_options = { notifyCompiled = true },
}
