//! Barriers, fences and warp-wide operations.

use super::error::{DecodeError, Result};
use super::function::Decoder;
use super::memory::take_scope;
use super::opcode::Opcode;
use super::types::with_integer;
use crate::lanes::{LaneValue, lanewise};
use crate::program::{Barrier, Collective, CollectiveKind, Op, Reduction, SINK, ShuffleMode};
use crate::ptx::Type;

impl<'a> Decoder<'a, '_, '_> {
    pub fn barrier(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        if opcode.take("warp") {
            opcode.require_any(&["sync"])?;
            let [members] = self.operands()?;
            let members = self.source(members, Type::U32)?;
            let kind = CollectiveKind::Sync;
            self.emit(Op::Collective(Collective { kind, members, value: SINK, result: SINK, predicate_result: SINK }));
            return Ok(());
        }
        opcode.take("cta");
        opcode.take("aligned");
        let (number, reduction) = match (opcode.require_any(&["sync", "red"])?, self.operands) {
            ("sync", [number]) => (number, None),
            ("red", [result, number, predicate]) => {
                opcode.take_type()?;
                let combine: fn(u32, u32) -> u64 = match opcode.require_any(&["popc", "and", "or"])? {
                    "popc" => |yes, _| yes.into(),
                    "and" => |yes, all| (yes == all).into(),
                    _ => |yes, _| (yes > 0).into(),
                };
                let predicate = self.source(predicate, Type::PREDICATE)?;
                let result = self.result(result)?;
                (number, Some(Reduction { predicate, result, combine }))
            }
            ("sync", [_, _]) | ("red", [_, _, _, _]) => {
                return Err(DecodeError::Other(
                    "the emulator does not support a barrier for part of a block".to_owned(),
                ));
            }
            _ => return Err(DecodeError::BadOperands),
        };
        let number = self.source(number, Type::U32)?;
        self.emit(Op::Barrier(Barrier { number, reduction }));
        Ok(())
    }

    pub fn fence(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.take_any(&["sc", "acq_rel", "acquire", "release"]);
        let scope = take_scope(opcode).ok_or(DecodeError::Unsupported)?;
        let [] = self.operands()?;
        self.emit(Op::Fence(scope));
        Ok(())
    }

    pub fn sleep(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.require_any(&["u32"])?;
        let [_duration] = self.operands()?;
        self.emit(Op::Sleep);
        Ok(())
    }

    pub fn active_mask(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.require_any(&["b32"])?;
        let (result, _) = self.result_and_sources(&[])?;
        self.emit(Op::ActiveMask(result));
        Ok(())
    }

    pub fn collective(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.require_any(&["sync"])?;
        let ty = opcode.take_type()?;
        let [results, value, selectors @ .., members] = self.operands else { return Err(DecodeError::BadOperands) };
        let mut value = self.source(value, ty)?;
        let kind = match (opcode.name, selectors) {
            ("shfl", [lane, clamp]) => {
                let mode = match opcode.require_any(&["up", "down", "bfly", "idx"])? {
                    "up" => ShuffleMode::Up,
                    "down" => ShuffleMode::Down,
                    "bfly" => ShuffleMode::Butterfly,
                    _ => ShuffleMode::Index,
                };
                CollectiveKind::Shuffle {
                    mode,
                    lane: self.source(lane, Type::U32)?,
                    clamp: self.source(clamp, Type::U32)?,
                }
            }
            ("vote", []) => match opcode.require_any(&["ballot", "all", "any", "uni"])? {
                "ballot" => CollectiveKind::Ballot,
                "all" => CollectiveKind::All,
                "any" => CollectiveKind::Any,
                _ => CollectiveKind::Uniform,
            },
            ("match", []) => {
                // `match` compares whole registers, so normalise the bits above the type's width.
                value = self.intermediate(with_integer!(ty, T => lanewise!(|a: T| a)), &[value]);
                if opcode.require_any(&["any", "all"])? == "any" {
                    CollectiveKind::MatchAny
                } else {
                    CollectiveKind::MatchAll
                }
            }
            ("redux", []) if ty.bits == 32 => CollectiveKind::Reduce(reduction(opcode, ty)?),
            _ => return Err(DecodeError::BadOperands),
        };
        let (result, predicate_result) = self.result_pair(results)?;
        let members = self.source(members, Type::U32)?;
        self.emit(Op::Collective(Collective { kind, members, value, result, predicate_result }));
        Ok(())
    }
}

fn reduction(opcode: &mut Opcode<'_>, ty: Type) -> Result<fn(u32, u32) -> u32> {
    Ok(with_integer!(ty, T => match opcode.require_any(&["add", "min", "max", "and", "or", "xor"])? {
        "add" => u32::wrapping_add,
        "min" => |a, b| if T::from_lane(a.into()) < T::from_lane(b.into()) { a } else { b },
        "max" => |a, b| if T::from_lane(a.into()) > T::from_lane(b.into()) { a } else { b },
        "and" => |a, b| a & b,
        "or" => |a, b| a | b,
        _ => |a, b| a ^ b,
    }))
}
