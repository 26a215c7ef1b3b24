//! `@mcts`: UCT on random playouts, with proven results backed up and the tree kept between moves.

use referee_protocol::{Answer, Bot, Random, Start, Turn};
use referee_rules::{Outcome, Player};
use serde_json::json;

use crate::effort::{Effort, Meter, table_bytes};
use crate::model::{Model, reward, rounded};

/// The weight of exploring, for rewards from 0 to 1.
const EXPLORATION: f32 = 0.5;
/// A leaf gets children after this many playouts. Most leaves never do, which saves time and memory.
const VISITS_TO_EXPAND: u32 = 4;

#[derive(Clone, Copy)]
struct Node<Move> {
    /// The move that leads here, and who made it.
    mv: Move,
    mover: Player,
    /// How the game ends from here with best play, once that is known.
    proof: Option<Outcome>,
    visits: u32,
    /// The mover's average reward.
    mean: f32,
    /// `1 / sqrt(visits)`, kept because choosing a child reads it far more often than it changes.
    doubt: f32,
    first_child: u32,
    children: u16,
}

impl<Move> Node<Move> {
    fn new(mv: Move, mover: Player) -> Self {
        Self { mv, mover, proof: None, visits: 0, mean: 0.0, doubt: 1e6, first_child: 0, children: 0 }
    }

    fn child_range(&self) -> std::ops::Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.children)
    }

    /// The proven reward of the mover, or else the estimate.
    fn worth(&self) -> f32 {
        self.proof.map_or(self.mean, |outcome| reward(outcome, self.mover))
    }
}

pub struct Mcts<M: Model> {
    tree: Tree<M>,
    effort: Effort,
}

struct Tree<M: Model> {
    model: M,
    /// The root is first, and each node's children are together.
    nodes: Vec<Node<M::Move>>,
    /// The memory into which the part of the tree that is kept is copied.
    spare: Vec<Node<M::Move>>,
    most_nodes: usize,
    /// The node that this bot's last move led to, and its state.
    played: Option<(usize, M::State)>,
    path: Vec<usize>,
}

impl<M: Model> Mcts<M> {
    pub fn new(model: M, playouts: Option<u64>, start: &Start) -> Self {
        let most_nodes = table_bytes(start) / 2 / size_of::<Node<M::Move>>();
        let tree =
            Tree { model, nodes: Vec::new(), spare: Vec::new(), most_nodes, played: None, path: Vec::new() };
        Self { tree, effort: Effort::new(playouts, start) }
    }
}

impl<M: Model> Bot for Mcts<M> {
    fn answer(&mut self, turn: &Turn) -> Answer {
        self.effort.spend(turn, 1.0, |meter| self.tree.think(turn, meter))
    }
}

impl<M: Model> Tree<M> {
    fn think(&mut self, turn: &Turn, meter: &mut Meter) -> Answer {
        let (root, mut random) = (self.model.state_of_turn(turn), Random::new(turn.seed));
        self.move_root(&root, meter);
        let kept = self.nodes[0].visits;
        if self.nodes[0].children == 0 {
            // A proof without children cannot say which move it rests on.
            self.nodes[0].proof = None;
            self.expand(0, &root, &mut random);
        }
        meter.stop_at_aim();
        let mut depth = 0;
        while self.nodes[0].proof.is_none() && !meter.is_spent() && !self.model.is_out_of_time() {
            self.simulate(root.clone(), &mut random);
            depth = depth.max(self.path.len() - 1);
            meter.tick();
            if turn.legal.len() == 1 {
                break;
            }
        }
        let best = self.best_move();
        let node = self.nodes[best];
        self.played = Some((best, self.model.after(&root, node.mv)));
        let info = json!({"depth": depth, "nodes": meter.work(), "score": rounded(node.worth().into()), "kept": kept});
        Answer::play_with_info(self.model.notation(&root, node.mv), info)
    }

    /// A proven win; else the most visited move that is not proven lost; else the loss that was hardest to prove.
    fn best_move(&self) -> usize {
        let root_is_tied = self.nodes[0].proof == Some(Outcome::Tie);
        let rank = |&at: &usize| {
            let node = &self.nodes[at];
            let class = match node.proof {
                Some(Outcome::Won(winner)) => 2 * i8::from(winner == node.mover) - 1,
                Some(Outcome::Tie) => i8::from(root_is_tied),
                None => 0,
            };
            (class, node.visits, node.mean.to_bits())
        };
        self.nodes[0].child_range().max_by_key(rank).expect("an unfinished game has a move")
    }

    /// Keeps what is known below `root`, if that is at most one move past this bot's last.
    fn move_root(&mut self, root: &M::State, meter: &Meter) {
        let found = self.played.take().and_then(|(at, state)| {
            let leads_here = |&child: &usize| {
                !self.model.is_out_of_time() && self.model.after(&state, self.nodes[child].mv) == *root
            };
            if state == *root { Some(at) } else { self.nodes[at].child_range().find(leads_here) }
        });
        self.spare.clear();
        self.spare.push(found.map_or(Node::new(M::Move::default(), Player::First), |at| self.nodes[at]));
        // Breadth first, so that if time runs short only the deepest nodes are lost.
        let (mut at, mut is_late) = (0, false);
        while at < self.spare.len() {
            is_late = is_late || (at % 4096 == 4095 && meter.has_used(0.3));
            let (children, first_child) = (self.spare[at].child_range(), self.spare.len() as u32);
            self.spare[at].first_child = first_child;
            if is_late {
                self.spare[at].children = 0;
            } else if !children.is_empty() {
                self.spare.extend_from_slice(&self.nodes[children]);
            }
            at += 1;
        }
        std::mem::swap(&mut self.nodes, &mut self.spare);
    }

    fn expand(&mut self, at: usize, state: &M::State, random: &mut Random) {
        let (first, mover) = (self.nodes.len(), self.model.player(state));
        self.nodes.extend(self.model.moves(state).take(u16::MAX.into()).map(|mv| Node::new(mv, mover)));
        let children = &mut self.nodes[first..];
        (1..children.len()).for_each(|child| children.swap(child, random.below(child + 1)));
        (self.nodes[at].first_child, self.nodes[at].children) =
            (first as u32, (self.nodes.len() - first) as u16);
    }

    /// Walks down to a leaf, plays a random game from it, and counts the result on the way back.
    fn simulate(&mut self, mut state: M::State, random: &mut Random) {
        self.path.clear();
        let mut at = 0;
        let outcome = loop {
            self.path.push(at);
            let node = &mut self.nodes[at];
            if node.visits == 0 {
                node.proof = self.model.outcome(&state);
            }
            if let Some(outcome) = node.proof {
                break outcome;
            }
            if node.children == 0 {
                if node.visits < VISITS_TO_EXPAND || self.nodes.len() >= self.most_nodes {
                    break self.model.playout(&state, random);
                }
                self.expand(at, &state, random);
            }
            at = self.most_urgent_child(at);
            self.model.play(&mut state, self.nodes[at].mv);
        };
        let mut child_is_proven = self.nodes[at].proof.is_some();
        for &at in self.path.iter().rev() {
            if child_is_proven && self.nodes[at].proof.is_none() {
                self.nodes[at].proof = proof(&self.nodes[self.nodes[at].child_range()]);
                child_is_proven = self.nodes[at].proof.is_some();
            }
            let node = &mut self.nodes[at];
            node.visits = node.visits.saturating_add(1);
            node.mean += (reward(outcome, node.mover) - node.mean) / node.visits as f32;
            node.doubt = (node.visits as f32).sqrt().recip();
            if let Some(outcome) = node.proof {
                // A proven loss must never be chosen again, and a proven tie holds no surprise.
                node.mean = if outcome == Outcome::Won(node.mover.opponent()) { -1.0 } else { node.worth() };
                node.doubt = 0.0;
            }
        }
    }

    fn most_urgent_child(&self, parent: usize) -> usize {
        let range = self.nodes[parent].child_range();
        let weight = EXPLORATION * (self.nodes[parent].visits as f32 + 2.0).ln().sqrt();
        let (mut best, mut highest) = (0, f32::MIN);
        for (at, child) in self.nodes[range.clone()].iter().enumerate() {
            let bound = child.mean + weight * child.doubt;
            if bound > highest {
                (best, highest) = (at, bound);
            }
        }
        range.start + best
    }
}

/// What the children of a node prove: a win if one of them is, or else the best of them if all are known.
fn proof<Move>(children: &[Node<Move>]) -> Option<Outcome> {
    let win = Outcome::Won(children[0].mover);
    let has = |proof| children.iter().any(|child| child.proof == proof);
    [Some(win), None, Some(Outcome::Tie)].into_iter().find(|&proof| has(proof)).unwrap_or(children[0].proof)
}
