//! Every address of the cabinet and of the partner's page. The router's patterns and all links,
//! redirects and form actions come from here.

use std::{fmt, str::FromStr};

use crate::{
    AgentId, ConnectionId, ConversationId, CounterpartyId, FileId, PartnerId, SkillId, TaskId, TeamId, UserId,
};

pub const ROOT: &str = "/cabinet";
/// The partner's page, whose cookie is sent nowhere else.
pub const PARTNER_ROOT: &str = "/partner";
const TEAMS: &str = "/teams/";
const ACTIONS: &str = "/do";
const ASSETS: &str = "/assets/";
/// The server functions whose endpoint begins so belong to no team. A member's others are served only beneath a team.
const AUTH: &str = "/auth/";
/// Those whose endpoint begins so are the partner's, and are served only beneath [`PARTNER_ROOT`].
const OF_PARTNER: &str = "/partner/";

/// Declares an enum of pages, each with its ids and its pattern. Ids that do not match the pattern do not compile.
macro_rules! pages {
    (
        $(#[$doc:meta])* $set:ident {
            $($(#[$note:meta])* $page:ident $(($($id:ident: $kind:ty),+))? = $pattern:literal,)+
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $set {
            $($(#[$note])* $page $(($($kind),+))?,)+
        }

        impl $set {
            const PATTERNS: &[&str] = &[$($pattern),+];

            fn path(self) -> String {
                match self {
                    $(Self::$page $(($($id),+))? => format!($pattern $($(, $id = $id)+)?),)+
                }
            }

            fn parse(path: &str) -> Option<Self> {
                let readers: &[fn(&str) -> Option<Self>] = &[$(|path| {
                    fits($pattern, path)
                        .then_some(Self::$page $(($(id_in($pattern, path, stringify!($id))?),+))?)
                }),+];
                readers.iter().find_map(|read| read(path))
            }
        }
    };
}

pages! {
    /// A page that belongs to no team. Invitations and set-up addresses that were handed out lead to these.
    EntryPage {
        /// Redirects to one of the account's teams.
        Start = "",
        Setup = "/setup",
        SignIn = "/sign-in",
        /// The second step of a sign-in.
        Code = "/sign-in/code",
        Join = "/join",
        /// Where a team that requires single sign-on sends those who have not used it.
        SignOn = "/sign-on",
        /// Operators have registered this address with their provider.
        SignOnCallback = "/sign-on/callback",
    }
}

pages! {
    /// A page, download or event stream beneath a team's id.
    TeamPage {
        Overview = "",
        UsageCsv = "/usage.csv",
        Agents = "/agents",
        Agent(agent: AgentId) = "/agents/{agent}",
        AgentSkills(agent: AgentId) = "/agents/{agent}/skills",
        DetachSkill(agent: AgentId, skill: SkillId) = "/agents/{agent}/skills/{skill}",
        AgentAnswers(agent: AgentId) = "/agents/{agent}/answers",
        AgentEngine(agent: AgentId) = "/agents/{agent}/engine",
        AgentChat(agent: AgentId) = "/agents/{agent}/chat",
        ChatStream(agent: AgentId, task: TaskId) = "/agents/{agent}/chat/{task}",
        AgentNotes(agent: AgentId) = "/agents/{agent}/notes",
        AgentChannels(agent: AgentId) = "/agents/{agent}/channels",
        AgentPartners(agent: AgentId) = "/agents/{agent}/partners",
        AgentUsage(agent: AgentId) = "/agents/{agent}/usage",
        AgentVersions(agent: AgentId) = "/agents/{agent}/versions",
        AgentReaders(agent: AgentId) = "/agents/{agent}/readers",
        Skills = "/skills",
        NewSkill = "/skills/new",
        LibraryExport = "/skills/export",
        SkillImport = "/skills/import",
        Skill(skill: SkillId) = "/skills/{skill}",
        SkillExport(skill: SkillId) = "/skills/{skill}/export",
        Partners = "/partners",
        NewPartner = "/partners/new",
        Partner(partner: PartnerId) = "/partners/{partner}",
        PartnerConnect(partner: PartnerId) = "/partners/{partner}/connect",
        PartnerSettings(partner: PartnerId) = "/partners/{partner}/settings",
        Conversations = "/conversations",
        Conversation(conversation: ConversationId) = "/conversations/{conversation}",
        ConversationThreads(conversation: ConversationId) = "/conversations/{conversation}/threads",
        ConversationExport(conversation: ConversationId) = "/conversations/{conversation}/export",
        Task(task: TaskId) = "/conversations/tasks/{task}",
        TaskFile(task: TaskId, file: FileId) = "/conversations/tasks/{task}/files/{file}",
        Directory = "/directory",
        DirectorySearch = "/directory/search",
        Counterparty(counterparty: CounterpartyId) = "/directory/{counterparty}",
        CounterpartyTrial(counterparty: CounterpartyId) = "/directory/{counterparty}/try",
        CounterpartyHistory(counterparty: CounterpartyId) = "/directory/{counterparty}/history",
        CounterpartySettings(counterparty: CounterpartyId) = "/directory/{counterparty}/settings",
        Settings = "/settings",
        RemoveMember(member: UserId) = "/settings/members/{member}",
        Models = "/models",
        Connection(connection: ConnectionId) = "/models/{connection}",
        Alerts = "/alerts",
        Tokens = "/tokens",
        Audit = "/audit",
        Server = "/server",
        Account = "/account",
    }
}

pages! {
    /// A page or download for a partner. Invitations that were handed out lead to one of these.
    PartnerPage {
        Agents = "",
        SignIn = "/sign-in",
        Invitation = "/invitation",
        Agent(agent: AgentId) = "/agents/{agent}",
        Try(agent: AgentId) = "/agents/{agent}/try",
        TaskFile(agent: AgentId, task: TaskId, file: FileId) = "/agents/{agent}/tasks/{task}/files/{file}",
        Tasks = "/tasks",
        Usage = "/usage",
        Apps = "/apps",
        Consent = "/consent",
        Key = "/key",
    }
}

impl TeamPage {
    /// Whether this is `section` or a page beneath it. Nothing counts as beneath the overview.
    pub fn is_within(self, section: Self) -> bool {
        self == section || section != Self::Overview && self.path().starts_with(&(section.path() + "/"))
    }

    /// False for a page that shows what was said to an agent, or that is only there to change something.
    pub fn is_for_viewers(self) -> bool {
        use TeamPage::*;
        let shows_talk = self.is_within(Conversations) || matches!(self, AgentChat(_) | ChatStream(..) | AgentNotes(_));
        let only_changes =
            matches!(self, NewSkill | SkillImport | DetachSkill(..) | NewPartner | CounterpartyTrial(_) | Tokens);
        !shows_talk && !only_changes
    }

    /// False for a download or an event stream.
    pub fn is_html(self) -> bool {
        use TeamPage::*;
        !matches!(
            self,
            UsageCsv | ChatStream(..) | LibraryExport | SkillExport(_) | ConversationExport(_) | TaskFile(..)
        )
    }
}

/// Displays as a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Entry(EntryPage),
    Team(TeamId, TeamPage),
    /// A server function that belongs to no team, by its endpoint, such as `/auth/sign-in`.
    AuthAction(String),
    /// A server function that acts in this team, by its endpoint, such as `/agents/create`.
    TeamAction(TeamId, String),
    Partner(PartnerPage),
    /// A server function of the partner's page, by its endpoint, such as `/partner/sign-in`.
    PartnerAction(String),
    /// An embedded file, by its name.
    Asset(String),
}

impl Address {
    /// Where a form on a page of `team` posts to. None if the function needs a team and the page has none.
    pub fn action(team: Option<TeamId>, endpoint: &str) -> Option<Self> {
        match endpoint {
            _ if endpoint.starts_with(AUTH) => Some(Self::AuthAction(endpoint.into())),
            _ if endpoint.starts_with(OF_PARTNER) => Some(Self::PartnerAction(endpoint.into())),
            _ => Some(Self::TeamAction(team?, endpoint.into())),
        }
    }

    /// Whether a viewer may call this server function: those that look after one's own account, and leaving.
    pub fn is_action_for_viewers(endpoint: &str) -> bool {
        let is_own = endpoint.starts_with("/account/") && endpoint != "/account/create-team";
        is_own || endpoint.starts_with(AUTH) || endpoint == "/team/remove"
    }

    pub fn parse(path: &str) -> Option<Self> {
        if let Some(rest) = path.strip_prefix(PARTNER_ROOT) {
            return match rest.strip_prefix(ACTIONS).and_then(|name| name.strip_prefix('/')) {
                Some(name) => Some(Self::PartnerAction(format!("{OF_PARTNER}{name}"))),
                None => PartnerPage::parse(rest).map(Self::Partner),
            };
        }
        let (team, rest) = split_team(path)?;
        if let Some(endpoint) = rest.strip_prefix(ACTIONS).filter(|endpoint| endpoint.starts_with('/')) {
            return Self::action(team, endpoint).filter(|action| {
                matches!((action, team), (Self::TeamAction(..), Some(_)) | (Self::AuthAction(_), None))
            });
        }
        match (team, rest.strip_prefix(ASSETS)) {
            (Some(team), _) => Some(Self::Team(team, TeamPage::parse(rest)?)),
            (None, Some(name)) => Some(Self::Asset(name.into())),
            (None, None) => EntryPage::parse(rest).map(Self::Entry),
        }
    }

    /// The team that a path is beneath, even if the rest of it is no address.
    pub fn team_in(path: &str) -> Option<TeamId> {
        split_team(path)?.0
    }

    /// For the router, as are the other patterns.
    pub fn page_patterns() -> impl Iterator<Item = String> {
        let entry = EntryPage::PATTERNS.iter().map(|page| format!("{ROOT}{page}"));
        entry.chain(TeamPage::PATTERNS.iter().map(|page| team_root("{team}") + page))
    }

    pub fn partner_page_patterns() -> impl Iterator<Item = String> {
        PartnerPage::PATTERNS.iter().map(|page| format!("{PARTNER_ROOT}{page}"))
    }

    pub fn action_patterns() -> [String; 3] {
        [ROOT.into(), team_root("{team}"), PARTNER_ROOT.into()].map(|root| format!("{root}{ACTIONS}/{{*endpoint}}"))
    }

    pub fn asset_pattern() -> String {
        Self::Asset("{name}".into()).to_string()
    }

    pub fn unknown_pattern() -> String {
        format!("{ROOT}/{{*unknown}}")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(page) => write!(f, "{ROOT}{}", page.path()),
            Self::Team(team, page) => write!(f, "{}{}", team_root(team), page.path()),
            Self::AuthAction(endpoint) => write!(f, "{ROOT}{ACTIONS}{endpoint}"),
            Self::TeamAction(team, endpoint) => write!(f, "{}{ACTIONS}{endpoint}", team_root(team)),
            Self::Partner(page) => write!(f, "{PARTNER_ROOT}{}", page.path()),
            Self::PartnerAction(endpoint) => {
                write!(f, "{PARTNER_ROOT}{ACTIONS}/{}", endpoint.strip_prefix(OF_PARTNER).unwrap_or(endpoint))
            }
            Self::Asset(name) => write!(f, "{ROOT}{ASSETS}{name}"),
        }
    }
}

fn team_root(team: impl fmt::Display) -> String {
    format!("{ROOT}{TEAMS}{team}")
}

/// The team in a path, if it has one, and what follows.
fn split_team(path: &str) -> Option<(Option<TeamId>, &str)> {
    let rest = path.strip_prefix(ROOT)?;
    let Some(rest) = rest.strip_prefix(TEAMS) else { return Some((None, rest)) };
    let (team, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    Some((Some(team.parse().ok()?), rest))
}

/// Whether the two agree in every segment but the ids.
fn fits(pattern: &str, path: &str) -> bool {
    let (wanted, given) = (pattern.split('/'), path.split('/'));
    wanted.clone().count() == given.clone().count()
        && wanted.zip(given).all(|(wanted, given)| wanted == given || wanted.starts_with('{'))
}

fn id_in<T: FromStr>(pattern: &str, path: &str, name: &str) -> Option<T> {
    let is_named = |segment: &str| segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) == Some(name);
    path.split('/').nth(pattern.split('/').position(is_named)?)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEAM: &str = "00000000-0000-7000-8000-00000000000a";

    #[test]
    fn every_page_is_read_back_from_its_own_address() {
        for pattern in Address::page_patterns().chain(Address::partner_page_patterns()) {
            let fill = |(index, segment): (usize, &str)| match segment.starts_with('{') {
                true => format!("00000000-0000-7000-8000-{index:012}"),
                false => segment.into(),
            };
            let path = pattern.split('/').enumerate().map(fill).collect::<Vec<_>>().join("/");
            assert_eq!(Address::parse(&path).map(|address| address.to_string()), Some(path));
        }
    }

    #[test]
    fn addresses_that_were_handed_out_stay_as_they_are() {
        let paths = [EntryPage::Start, EntryPage::Setup, EntryPage::SignIn, EntryPage::Join]
            .map(|page| Address::Entry(page).to_string());
        assert_eq!(paths, ["/cabinet", "/cabinet/setup", "/cabinet/sign-in", "/cabinet/join"]);
        assert_eq!(Address::Entry(EntryPage::SignOnCallback).to_string(), "/cabinet/sign-on/callback");
        assert_eq!(Address::Partner(PartnerPage::Invitation).to_string(), "/partner/invitation");
    }

    #[test]
    fn a_missing_team_a_bad_id_or_a_stray_segment_is_no_address() {
        for path in [
            "/cabinet/agents",
            "/cabinet/do/team/retention",
            "/cabinet/teams/mine/agents",
            "/cabinets",
            "/partners",
            "/cabinet/do/partner/sign-in",
            &format!("/cabinet/teams/{TEAM}/agents/first"),
            &format!("/cabinet/teams/{TEAM}/agents/"),
            &format!("/cabinet/teams/{TEAM}/do/auth/sign-in"),
        ] {
            assert_eq!(Address::parse(path), None, "{path}");
        }
    }

    #[test]
    fn a_page_is_within_its_own_section_only() {
        let page = TeamPage::AgentSkills(AgentId::NIL);
        let within = [TeamPage::Agents, TeamPage::Skills, TeamPage::Overview].map(|section| page.is_within(section));
        assert_eq!(within, [true, false, false]);
    }
}
