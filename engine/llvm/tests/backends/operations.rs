//! Every operation at every scalar type, on edge values, against what `fold` computes.

use jitpad_ir::{BinaryOp, Constant, Datum, Function, Inst, Op, Scalar, Stage, Type, fold};
use strum::IntoEnumIterator;

use crate::support::{Program, address, host_backends, parse};

/// A function that applies one operation to values in memory.
struct Case {
    op: String,
    operand: Scalar,
    arity: usize,
    result: Scalar,
}

impl Case {
    fn text(&self, name: usize) -> String {
        let Case { op, operand, result, .. } = self;
        let args = ["v2", "v3"][..self.arity].join(", ");
        format!(
            "lowered function f{name} -> int64 {{
            block0(v0: ptr, v1: ptr):
                v2: {operand} = load[array+0] v0
                v3: {operand} = load[array+8] v0
                v4: {result} = {op} {args}
                store[array+0] v1, v4
                return int64(0)
            }}\n"
        )
    }

    fn inst(&self) -> Inst {
        let function = &parse(&self.text(0))[0];
        function[function.insts().nth(2).unwrap()].clone()
    }

    fn inputs(&self) -> Vec<Vec<Constant>> {
        let values = edge_values(self.operand);
        let pairs = values.iter().flat_map(|x| values.iter().map(|y| vec![x.clone(), y.clone()]));
        if self.arity == 1 { values.iter().map(|x| vec![x.clone()]).collect() } else { pairs.collect() }
    }
}

fn cases(operand: Scalar) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |ops: &str, arity, result| {
        cases.extend(ops.split(' ').map(|op| Case { op: op.into(), operand, arity, result }));
    };
    add("eq ne lt le gt ge", 2, Scalar::Bool);
    if operand.is_float() {
        add("neg abs sqrt floor ceil trunc rint", 1, operand);
        add("add sub mul div copysign", 2, operand);
    } else {
        add("neg not abs leading_zeros trailing_zeros count_ones", 1, operand);
        add("add step sub mul div rem and or xor shl shr", 2, operand);
    }
    if operand.is_integer() {
        add("overflows[add] overflows[sub] overflows[mul]", 2, Scalar::Bool);
    }
    if operand.is_integer() && operand.bits() == 64 {
        add("mul_high", 2, operand);
    }
    for result in Scalar::iter().filter(|&result| result != Scalar::Bool) {
        add(if result.bits() == operand.bits() { "cast bitcast" } else { "cast" }, 1, result);
    }
    cases
}

fn edge_values(scalar: Scalar) -> Vec<Constant> {
    if scalar.is_float() {
        let small = [0.0, 5e-324, 1e-40, 0.1, 0.5, 1.0, 1.5, 2.5, 127.9, 128.0, 256.0, 32768.5, 65536.0];
        let large = [31, 32, 63, 64, 127, 1023].map(|exponent| 2f64.powi(exponent));
        let sizes = small.into_iter().chain(large).chain([f64::INFINITY, f64::NAN]);
        return sizes.flat_map(|x| [x, -x]).map(|x| Constant::float(scalar.into(), x)).collect();
    }
    let low = *scalar.range().start();
    let high = *scalar.range().end();
    let bits = i128::from(scalar.bits());
    // The last value rounds differently if it is converted to `float32` by way of `float64`.
    let values = [0, 1, 2, 7, -1, -7, bits - 1, bits, low, low + 1, high / 2 + 1, high, (1 << 53) + (1 << 29) + 1];
    values.map(|n| Constant::integer(scalar.into(), n)).into()
}

fn bits(constant: &Constant) -> u64 {
    let Datum::Bits(bits) = constant.datum else { panic!("{constant} is no scalar") };
    bits
}

fn evaluate(op: &Op, args: &[Constant], result: Scalar) -> Constant {
    let mut function = Function::new("oracle".into(), Stage::Lowered);
    let args: Vec<_> = args.iter().map(|arg| function.constant(arg.clone())).collect();
    let folded = fold(&mut function, op, &args, result.into()).unwrap();
    function.as_constant(folded).unwrap().clone()
}

fn meets_preconditions(op: &Op, args: &[Constant], scalar: Scalar) -> bool {
    let integers: Vec<i128> = args.iter().filter_map(Constant::as_integer).collect();
    match (op, &integers[..]) {
        (Op::Binary(BinaryOp::Div | BinaryOp::Rem), &[x, y]) => y != 0 && scalar.range().contains(&(x / y)),
        (Op::Binary(BinaryOp::Step), &[x, y]) => scalar.range().contains(&(x + y)),
        _ => true,
    }
}

#[test]
fn operations_agree_with_folding() {
    let is_nan = |constant: &Constant| constant.as_float().is_some_and(f64::is_nan);
    for (name, backend) in host_backends() {
        for scalar in Scalar::iter() {
            let cases = cases(scalar);
            let text: String = cases.iter().enumerate().map(|(index, case)| case.text(index)).collect();
            let program = Program::new(&*backend, &text);
            for (index, case) in cases.iter().enumerate() {
                let op = case.inst().op;
                for args in case.inputs().iter().filter(|args| meets_preconditions(&op, args, scalar)) {
                    let mut input = [bits(&args[0]), bits(&args[case.arity - 1])];
                    let mut output = [0u64];
                    program.call(index, [address(&mut input), address(&mut output), 0]);
                    let found = Constant { ty: case.result.into(), datum: Datum::Bits(output[0]) };
                    let expected = evaluate(&op, args, case.result);
                    let agree = found == expected || op != Op::Bitcast && is_nan(&found) && is_nan(&expected);
                    assert!(agree, "{name}: {op} {args:?} is {found}, not {expected}");
                }
            }
        }
    }
}

#[test]
fn constants_of_every_type_can_be_selected_and_passed() {
    for (name, backend) in host_backends() {
        for scalar in Scalar::iter() {
            let values = edge_values(scalar);
            let yes = &values[4];
            let no = &values[7];
            let text = format!(
                "lowered function f -> int64 {{
                block0(v0: bool_, v1: ptr):
                    v2: {scalar} = call[choose] v0, {yes}, {no}
                    store[any+0] v1, v2
                    return int64(0)
                }}
                lowered function choose -> {scalar} {{
                block0(v0: bool_, v1: {scalar}, v2: {scalar}):
                    v3: {scalar} = select v0, v1, v2
                    return v3
                }}"
            );
            let program = Program::new(&*backend, &text);
            for (test, expected) in [(1, yes), (0, no)] {
                let mut output = [0u64];
                program.call(0, [test, address(&mut output), 0]);
                assert_eq!(output[0], bits(expected), "{name}: {expected}");
            }
        }
    }
}

#[test]
fn atomics_update_memory_and_yield_the_old_value() {
    for (name, backend) in host_backends() {
        for scalar in Scalar::iter().filter(|scalar| scalar.is_integer() || scalar.is_float()) {
            let all = ["add", "and", "or", "xor", "min", "max", "exchange", "cas"];
            let ops = if scalar.is_float() { &all[..1] } else { &all };
            let one = Constant::integer(Type::from(scalar), 1);
            let function = |op: &&str| {
                let expected = if *op == "cas" { format!("{one}, ") } else { String::new() };
                format!(
                    "lowered function {op} -> int64 {{
                    block0(v0: ptr):
                        v1: {scalar} = load[volatile+8] v0
                        v2: {scalar} = atomic[{op}] v0, {expected}v1
                        store[volatile+8] v0, v2
                        return int64(0)
                    }}\n"
                )
            };
            let program = Program::new(&*backend, &ops.iter().map(function).collect::<String>());
            let values = &edge_values(scalar)[..12];
            for (index, &op) in ops.iter().enumerate() {
                for pair in values.iter().flat_map(|old| values.iter().map(|x| [old.clone(), x.clone()])) {
                    let [old, x] = &pair;
                    let expected = match op {
                        "min" => pair.iter().min_by_key(|it| it.as_integer()).unwrap().clone(),
                        "max" => pair.iter().max_by_key(|it| it.as_integer()).unwrap().clone(),
                        "cas" if *old != one => old.clone(),
                        "cas" | "exchange" => x.clone(),
                        _ => evaluate(&Op::Binary(op.parse().unwrap()), &pair, scalar),
                    };
                    let mut memory = [bits(old), bits(x)];
                    program.call(index, [address(&mut memory), 0, 0]);
                    assert_eq!(memory, [bits(&expected), bits(old)], "{name}: {op} {old}, {x}");
                }
            }
        }
    }
}
