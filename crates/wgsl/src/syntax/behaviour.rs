//! How a statement can end: the specification's behaviour analysis.

use front::inline::Exits;

use super::{Block, StatementKind};

#[derive(Clone, Copy)]
pub struct Behaviour {
    /// The ways out that can be reached.
    pub exits: Exits,
    /// The jumps out that are written, reachable or not.
    pub jumps: Exits,
}

impl Behaviour {
    const PLAIN: Self = Self { exits: Exits::NEXT, jumps: Exits::empty() };
    const NEVER: Self = Self { exits: Exits::empty(), jumps: Exits::empty() };

    pub(super) fn of(kind: &StatementKind) -> Self {
        let jump = |exit| Self { exits: exit, jumps: exit };
        match kind {
            StatementKind::Block(block) => block.behaviour(),
            StatementKind::If { arms, otherwise } => {
                let last = otherwise.as_ref().map_or(Self::PLAIN, Block::behaviour);
                arms.iter().map(|arm| arm.body.behaviour()).fold(last, Self::or)
            }
            StatementKind::Switch { clauses, .. } => {
                clauses.iter().map(|clause| clause.body.behaviour()).fold(Self::NEVER, Self::or).catch(Exits::BREAK)
            }
            StatementKind::Loop { body, continuing, break_if } => {
                let inside = continuing.iter().map(Block::behaviour).fold(body.behaviour(), Self::or);
                let gets_to_continuing = body.behaviour().exits.intersects(Exits::NEXT | Exits::CONTINUE);
                if break_if.is_some() && gets_to_continuing { inside.may_break().repeated() } else { inside.repeated() }
            }
            StatementKind::For(repeat) if repeat.condition.is_some() => repeat.body.behaviour().may_break().repeated(),
            StatementKind::For(repeat) => repeat.body.behaviour().repeated(),
            StatementKind::Break => jump(Exits::BREAK),
            StatementKind::Continue => jump(Exits::CONTINUE),
            StatementKind::Return(_) => jump(Exits::RETURN),
            _ => Self::PLAIN,
        }
    }

    fn or(self, other: Self) -> Self {
        Self { exits: self.exits | other.exits, jumps: self.jumps | other.jumps }
    }

    fn followed_by(self, next: Self) -> Self {
        let exits = if self.exits.contains(Exits::NEXT) { (self.exits - Exits::NEXT) | next.exits } else { self.exits };
        Self { exits, jumps: self.jumps | next.jumps }
    }

    /// That of a loop or a `switch`, at which the `caught` ways out of its body stop.
    fn catch(self, caught: Exits) -> Self {
        let mut exits = self.exits - caught;
        if self.exits.contains(Exits::BREAK) {
            exits |= Exits::NEXT;
        }
        Self { exits, jumps: self.jumps - caught }
    }

    /// That of a loop's body, with a condition that can end the loop.
    fn may_break(self) -> Self {
        Self { exits: self.exits | Exits::BREAK, ..self }
    }

    /// That of a loop around this body.
    fn repeated(self) -> Self {
        self.catch(Exits::NEXT | Exits::BREAK | Exits::CONTINUE)
    }
}

impl Block<'_> {
    pub fn behaviour(&self) -> Behaviour {
        self.statements.iter().map(|statement| statement.behaviour).fold(Behaviour::PLAIN, Behaviour::followed_by)
    }
}
