use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Glyph {
    Account,
    Agent,
    Alert,
    Audit,
    Back,
    Check,
    Conversation,
    Directory,
    Info,
    Key,
    Menu,
    Model,
    Note,
    Overview,
    Search,
    Shield,
    Skill,
    Team,
    Token,
}

impl Glyph {
    /// Strokes on a square of 24.
    fn path(self) -> &'static str {
        match self {
            Self::Account => "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21c0-4 3.5-6 8-6s8 2 8 6",
            Self::Agent => {
                "M6 8h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2v-8a2 2 0 0 1 2-2M12 8V4M9 13v2M15 13v2"
            }
            Self::Alert => "M12 3L2 20h20zM12 10v4M12 17v.01",
            Self::Audit => "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 7v5l3 2",
            Self::Back => "M14 6l-6 6l6 6",
            Self::Check => "M5 12l5 5l9-10",
            Self::Conversation => "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H9l-6 4V6a2 2 0 0 1 2-2",
            Self::Directory => "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M3 12h18M12 3c5 5 5 13 0 18c-5-5-5-13 0-18",
            Self::Info => "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 11v5M12 8v.01",
            Self::Key => "M3 16a5 5 0 1 0 10 0a5 5 0 1 0-10 0M12 12l8-8M17 7l3 3",
            Self::Menu => "M4 6h16M4 12h16M4 18h16",
            Self::Model => "M6 6h12v12H6zM10 10h4v4h-4zM9 2v4M15 2v4M9 18v4M15 18v4M2 9h4M2 15h4M18 9h4M18 15h4",
            Self::Note => "M5 3h14v12l-6 6H5zM13 21v-6h6M9 8h6",
            Self::Overview => "M4 4h6v8H4zM14 4h6v4h-6zM14 12h6v8h-6zM4 16h6v4H4z",
            Self::Search => "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5",
            Self::Shield => "M12 3l8 3v6c0 5-4 8-8 9c-4-1-8-4-8-9V6zM9 12l2 2l4-4",
            Self::Skill => "M12 6c-2-2-6-2-9-2v14c3 0 7 0 9 2c2-2 6-2 9-2V4c-3 0-7 0-9 2v14",
            Self::Team => {
                "M5 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M2 20c0-3 3-5 7-5s7 2 7 5M16 4c4 1 4 7 0 8M19 15c2 1 3 3 3 5"
            }
            Self::Token => "M8 7l-5 5l5 5M16 7l5 5l-5 5",
        }
    }
}

#[component]
pub fn Icon(glyph: Glyph) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d=glyph.path() />
        </svg>
    }
}
