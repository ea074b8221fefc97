//! What the server offers, and what it needs to know of the editor.

use lsp_types::*;

use crate::listing::SHOW_LISTING;

pub fn offered() -> ServerCapabilities {
    let strings = |all: &[&str]| Some(all.iter().map(|&one| one.to_owned()).collect::<Vec<_>>());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: SemanticTokensLegend { token_types: vec![SemanticTokenType::COMMENT], token_modifiers: Vec::new() },
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(true) }),
        code_action_provider: Some(true.into()),
        document_highlight_provider: Some(OneOf::Left(true)),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        document_symbol_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions { trigger_characters: strings(&["."]), ..Default::default() }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: strings(&["(", ","]),
            ..Default::default()
        }),
        semantic_tokens_provider: Some(tokens.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![SHOW_LISTING.into()],
            ..Default::default()
        }),
        ..Default::default()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Editor {
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub refreshes_tokens: bool,
    pub watches_files: bool,
    pub answers_configuration: bool,
    pub shows_documents: bool,
}

impl Editor {
    pub fn of(capabilities: ClientCapabilities) -> Self {
        let workspace = capabilities.workspace.unwrap_or_default();
        let is = |flag: Option<bool>| flag == Some(true);
        Self {
            refreshes_hints: is(workspace.inlay_hint.and_then(|it| it.refresh_support)),
            refreshes_lenses: is(workspace.code_lens.and_then(|it| it.refresh_support)),
            refreshes_tokens: is(workspace.semantic_tokens.and_then(|it| it.refresh_support)),
            watches_files: is(workspace.did_change_watched_files.and_then(|it| it.dynamic_registration)),
            answers_configuration: is(workspace.configuration),
            shows_documents: is(capabilities.window.and_then(|it| it.show_document).map(|it| it.support)),
        }
    }
}

/// Any file may be included, so the editor is asked about every extension that shaders and their headers have.
pub fn file_watching() -> Registration {
    const GLOB: &str = "**/{spillscope.toml,*.glsl,*.glslv,*.glslf,*.vert,*.frag,*.comp,*.geom,*.tesc,*.tese,*.vs,*.fs,\
                        *.vsh,*.fsh,*.h,*.inc,*.wgsl,*.wesl}";
    let watchers = vec![FileSystemWatcher { glob_pattern: GLOB.to_owned().into(), kind: None }];
    Registration {
        id: "files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers }).ok(),
    }
}
