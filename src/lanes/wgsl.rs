//! Lanes that compute nothing, and write down what was asked of them as WGSL.

use std::cell::RefCell;
use std::fmt::{Arguments, Display, Write};

use super::{Bank, F, Lanes, U, V3};

#[derive(Default)]
struct Listing {
    text: String,
    names: u32,
}

#[derive(Clone, Copy)]
pub struct Tracer<'a>(&'a RefCell<Listing>);

/// The name of a value in the listing.
#[derive(Debug, Clone, Copy)]
pub struct Name(u32);

impl Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Tracer<'_> {
    /// A WGSL function with this signature. `body` returns the expression to return.
    pub fn function(signature: &str, body: impl FnOnce(Tracer) -> String) -> String {
        let listing = RefCell::default();
        let result = body(Tracer(&listing));
        format!("fn {signature} {{\n{}return {result};\n}}\n", listing.into_inner().text)
    }

    pub fn float_input(self, expression: &str) -> F<Self> {
        F(self, self.bind("let", format_args!("{expression}")))
    }

    pub fn word_input(self, expression: &str) -> U<Self> {
        U(self, self.bind("let", format_args!("{expression}")))
    }

    pub fn vector_input(self, expression: &str) -> V3<Self> {
        let [x, y, z] = ["x", "y", "z"].map(|axis| self.float_input(&format!("{expression}.{axis}")));
        V3::new(x, y, z)
    }

    #[inline(never)]
    fn line(self, statement: Arguments) {
        writeln!(self.0.borrow_mut().text, "{statement}").expect("writing to a string cannot fail");
    }

    #[inline(never)]
    fn bind(self, keyword: &str, expression: Arguments) -> Name {
        let name = Name(self.0.borrow().names);
        self.0.borrow_mut().names += 1;
        self.line(format_args!("{keyword} {name} = {expression};"));
        name
    }
}

macro_rules! expressions {
    ($($name:ident($($arg:ident: $type:ty),*) = $text:literal;)*) => {$(
        // Inlined at every step of the shader, these would take minutes to compile.
        #[inline(never)]
        fn $name(self, $($arg: $type),*) -> Name {
            self.bind("let", format_args!($text, $($arg = $arg),*))
        }
    )*};
}

impl Lanes for Tracer<'_> {
    type F = Name;
    type U = Name;
    type M = Name;

    expressions! {
        float(value: f32) = "{value:e}f";
        uint(value: u32) = "{value}u";
        add(a: Name, b: Name) = "{a} + {b}";
        sub(a: Name, b: Name) = "{a} - {b}";
        mul(a: Name, b: Name) = "{a} * {b}";
        div(a: Name, b: Name) = "{a} / {b}";
        min(a: Name, b: Name) = "min({a}, {b})";
        max(a: Name, b: Name) = "max({a}, {b})";
        abs(a: Name) = "abs({a})";
        sqrt(a: Name) = "sqrt({a})";
        floor(a: Name) = "floor({a})";
        less(a: Name, b: Name) = "{a} < {b}";
        add_uint(a: Name, b: Name) = "{a} + {b}";
        sub_uint(a: Name, b: Name) = "{a} - {b}";
        mul_uint(a: Name, b: Name) = "{a} * {b}";
        and_uint(a: Name, b: Name) = "{a} & {b}";
        or_uint(a: Name, b: Name) = "{a} | {b}";
        xor_uint(a: Name, b: Name) = "{a} ^ {b}";
        shl(a: Name, bits: u32) = "{a} << {bits}u";
        shr(a: Name, bits: u32) = "{a} >> {bits}u";
        equal(a: Name, b: Name) = "{a} == {b}";
        truncate(a: Name) = "bitcast<u32>(i32({a}))";
        to_float(a: Name) = "f32(bitcast<i32>({a}))";
        to_bits(a: Name) = "bitcast<u32>({a})";
        with_bits(a: Name) = "bitcast<f32>({a})";
        and(a: Name, b: Name) = "{a} & {b}";
        or(a: Name, b: Name) = "{a} | {b}";
        not(a: Name) = "!{a}";
        select(mask: Name, yes: Name, no: Name) = "select({no}, {yes}, {mask})";
        select_uint(mask: Name, yes: Name, no: Name) = "select({no}, {yes}, {mask})";
    }

    #[inline(never)]
    fn uniform(self, bank: Bank, index: usize) -> Name {
        self.word_input(&format!("{}[{index}]", bank.name)).1
    }

    #[inline(never)]
    fn hold(self, value: Name) -> Name {
        self.bind("var", format_args!("{value}"))
    }

    #[inline(never)]
    fn leave(self) {
        self.line(format_args!("}}"));
    }

    fn hold_uint(self, value: Name) -> Name {
        self.hold(value)
    }

    fn assign_uint(self, mask: Name, held: Name, value: Name) -> Name {
        self.assign(mask, held, value)
    }

    /// WebGPU keeps stray indices inside the buffer itself.
    #[inline(never)]
    fn load4(self, bank: Bank, index: Name) -> [Name; 4] {
        [0, 1, 2, 3].map(|offset| self.bind("let", format_args!("{}[{index} + {offset}u]", bank.name)))
    }

    fn enter(self, mask: Name) -> bool {
        self.line(format_args!("if {mask} {{"));
        true
    }

    #[inline(never)]
    fn assign(self, _mask: Name, held: Name, value: Name) -> Name {
        self.line(format_args!("{held} = {value};"));
        held
    }
}
