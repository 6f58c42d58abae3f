use std::time::Duration;

use sea_orm::{ConnectionTrait, EntityTrait, Select};
use types::{TeamId, Timestamp, TokenId, UserId, audit::Via, team::Role};

use crate::{
    Error, Result,
    store::{
        Store,
        change::{Actor, Change},
        in_flight::Claim,
        precondition::Precondition,
        rows::{identity, membership, team, user},
        scoped::{self, Row, RowId, Scoped},
    },
};

const MOST_OPEN: usize = 1_000;
/// The provider does not tell when it drops somebody, so a team that requires it has it asked again this often.
const SIGN_ON_COUNTS_FOR: Duration = Duration::from_hours(24);

/// An account acting in one of its teams.
#[derive(Clone, Debug)]
pub struct Member {
    user: UserId,
    email: String,
    team: TeamId,
    role: Role,
    is_operator: bool,
    pub(super) proof: Proof,
    pub(super) precondition: Precondition,
}

/// What a member showed to be let in.
#[derive(Clone, Debug)]
pub(super) enum Proof {
    SignIn { id_hash: Vec<u8>, signed_on_at: Option<Timestamp> },
    Token { id: TokenId, read_only: bool },
}

impl Member {
    /// The last step of checking a sign-in or a token. None if the account is not in the team.
    pub(super) async fn of(
        db: &impl ConnectionTrait,
        user: UserId,
        team: TeamId,
        proof: Proof,
    ) -> Result<Option<Self>> {
        let Some(membership) = membership::Entity::find_by_id((team, user)).one(db).await? else { return Ok(None) };
        Ok(user::Entity::find_by_id(user).one(db).await?.map(|account| Self {
            user,
            email: account.email,
            team,
            role: membership.role,
            is_operator: account.is_operator,
            proof,
            precondition: Precondition::None,
        }))
    }

    /// Refuses a member who has left or become a viewer, for work that outlasts its request.
    pub(crate) async fn require_still_writing(&self, db: &impl ConnectionTrait) -> Result<()> {
        let now = Self::of(db, self.user, self.team, self.proof.clone()).await?;
        now.ok_or_else(|| Error::forbidden("You are no longer in the team."))?.require_write()
    }

    /// Refuses the member if their team requires single sign-on and they have not come by it.
    pub(super) async fn admitted(self, db: &impl ConnectionTrait) -> Result<Self> {
        let is_required = team::Entity::find_by_id(self.team).one(db).await?.is_some_and(|team| team.requires_sign_on);
        let refusal = match self.proof {
            Proof::SignIn { .. } => "This team requires single sign-on. Sign on in another tab, then try once more.",
            Proof::Token { .. } => {
                "This team requires single sign-on. The token works once its member has connected it."
            }
        };
        require(!is_required || self.has_signed_on(db).await?, refusal).map(|()| self)
    }

    pub(super) async fn has_signed_on(&self, db: &impl ConnectionTrait) -> Result<bool> {
        Ok(match self.proof {
            Proof::SignIn { signed_on_at, .. } => {
                signed_on_at.is_some_and(|at| at + SIGN_ON_COUNTS_FOR > Timestamp::now())
            }
            Proof::Token { .. } => identity::Entity::find_by_id(self.user).one(db).await?.is_some(),
        })
    }

    pub fn user(&self) -> UserId {
        self.user
    }

    pub fn email(&self) -> &str {
        &self.email
    }

    pub fn team(&self) -> TeamId {
        self.team
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn is_operator(&self) -> bool {
        self.is_operator
    }

    pub fn require_admin(&self) -> Result<()> {
        require(self.role == Role::Admin, "Only an admin of the team may do this.")
    }

    pub fn require_operator(&self) -> Result<()> {
        require(self.is_operator, "Only the operator of this server may do this.")
    }

    pub fn is_viewer(&self) -> bool {
        self.role == Role::Viewer
    }

    /// For any change, and for reading what was said to an agent.
    pub fn require_more_than_viewer(&self) -> Result<()> {
        require(!self.is_viewer(), "A viewer changes nothing and reads no conversation. An admin can change your role.")
    }

    pub fn require_write(&self) -> Result<()> {
        self.require_more_than_viewer()?;
        self.require_writing_proof()
    }

    fn require_writing_proof(&self) -> Result<()> {
        require(!matches!(self.proof, Proof::Token { read_only: true, .. }), "This token is read-only.")
    }

    /// Waits for the turn of one of the member's requests, which ends when it is `answered`.
    pub async fn admit_request(
        &self,
        app: &Store,
        answered: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Claim> {
        let claim = app.in_flight.open_within(self.user.0, self.team, MOST_OPEN)?;
        claim.wait_for_members_turn(answered).await?;
        Ok(claim)
    }

    /// For a turn or a download, which can outlast its request.
    pub fn claim(&self, app: &Store) -> Claim {
        app.in_flight.open(self.user.0, self.team)
    }

    pub(crate) fn actor(&self) -> Actor {
        let via = if matches!(self.proof, Proof::Token { .. }) { Via::Api } else { Via::Cabinet };
        Actor { team: self.team, user: Some(self.user), name: self.email.clone(), via }
    }

    /// Refuses a viewer and a read-only token.
    pub(crate) async fn begin_change(&self, app: &Store) -> Result<Change> {
        self.require_more_than_viewer()?;
        self.begin_own_change(app).await
    }

    /// For a change to the member's own account, which a viewer may make too.
    pub(crate) async fn begin_own_change(&self, app: &Store) -> Result<Change> {
        self.require_writing_proof()?;
        app.disk.free_reserve_if_full();
        Change::begin_as(&app.db, self.actor()).await?.provided(self.precondition.clone()).await
    }

    /// The team's rows of one table.
    pub(crate) fn rows<E: Scoped<Owner = TeamId>>(&self) -> Select<E> {
        E::owned_by(self.team)
    }

    /// The team's row with this id.
    pub(crate) async fn find<Id: RowId<Entity: Scoped<Owner = TeamId>>>(
        &self,
        db: &impl ConnectionTrait,
        id: Id,
    ) -> Result<Row<Id>> {
        scoped::find(db, self.team, id).await
    }
}

fn require(allowed: bool, refusal: &str) -> Result<()> {
    if allowed { Ok(()) } else { Err(Error::forbidden(refusal)) }
}
