//! The signature of every routine but the C library's math functions, grouped by what the routine may change.
//!
//! To add a routine, declare it here and list its Rust function in the `routines!` call of a module of the runtime.

use jitpad_ir::{Scalar, Type};

use crate::{Changes, Routine};

/// A type in a form that a constant can hold.
enum TypeName {
    None,
    Bool,
    Int,
    Float,
    Str,
    Scalar(Scalar),
    Pair(&'static [TypeName; 2]),
}

impl TypeName {
    fn resolve(&self) -> Type {
        match self {
            TypeName::None => Type::none(),
            TypeName::Bool => Type::bool(),
            TypeName::Int => Type::int(),
            TypeName::Float => Type::float(),
            TypeName::Str => Type::str(),
            TypeName::Scalar(scalar) => (*scalar).into(),
            TypeName::Pair(items) => Type::tuple(items.iter().map(TypeName::resolve)),
        }
    }
}

struct Declaration {
    name: &'static str,
    params: &'static [TypeName],
    result: TypeName,
    raises: bool,
    changes: Changes,
}

pub(crate) fn routines() -> impl Iterator<Item = Routine> {
    DECLARATIONS.iter().map(|&Declaration { name, params, ref result, raises, changes }| Routine {
        name,
        params: params.iter().map(TypeName::resolve).collect(),
        result: result.resolve(),
        raises,
        changes,
    })
}

/// Types are spelled as in the IR's text form.
macro_rules! declare {
    ($($changes:ident { $($name:ident($($param:tt),*) -> $result:tt $(, $raises:ident)?;)* })*) => {
        const DECLARATIONS: &[Declaration] = &[$($(Declaration {
            name: stringify!($name),
            params: &[$(declare!(@ $param)),*],
            result: declare!(@ $result),
            raises: declare!(? $($raises)?),
            changes: Changes::$changes,
        },)*)*];
    };
    (?) => { false };
    (? raises) => { true };
    (@ None) => { TypeName::None };
    (@ str) => { TypeName::Str };
    (@ bool) => { TypeName::Bool };
    (@ int) => { TypeName::Int };
    (@ uint64) => { TypeName::Scalar(Scalar::U64) };
    (@ float32) => { TypeName::Scalar(Scalar::F32) };
    (@ float) => { TypeName::Float };
    (@ ptr) => { TypeName::Scalar(Scalar::Ptr) };
    (@ ref) => { TypeName::Scalar(Scalar::Ref) };
    (@ ($first:tt, $second:tt)) => { TypeName::Pair(&[declare!(@ $first), declare!(@ $second)]) };
}

declare! {
    Result {
        // Profiles. Only the markers that the engine adds call it, once in each function.
        marker_address() -> uint64;

        // Sorting and matrix products.
        sort_keys(ptr, int, int, ptr, int) -> None, raises;
        order_keys(ptr, int, int, ptr, int) -> None, raises;
        multiply_matrices(ptr) -> None, raises;
        dot_vectors(ptr) -> float, raises;

        // Masks.
        count_selected(ptr) -> int, raises;
        find_selected(ptr) -> None, raises;
        copy_selected(ptr) -> None, raises;

        // Powers.
        pow_half(float) -> float;
        pow_whole(float, int) -> float;

        // Big ints. An int of any size is a reference to a big one, or null and a machine int.
        big_binary(int, ref, int, ref, int) -> (ref, int), raises;
        big_bit_count(ref) -> int;
        big_bit_length(ref) -> int;
        big_compare(ref, int, ref, int) -> int;
        big_compare_float(ref, float) -> float;
        big_divide(ref, int, ref, int) -> float, raises;
        big_from_float(float) -> (ref, int), raises;
        big_from_uint(uint64) -> (ref, int), raises;
        big_hash(ref) -> int;
        big_isqrt(ref) -> (ref, int), raises;
        big_pow_mod(ref, int, ref, int, ref, int) -> (ref, int), raises;
        big_to_float(ref) -> float, raises;
        big_to_str(ref) -> str, raises;
        format_big(ref, str) -> str, raises;
        multiply_modulo(int, int, int, int) -> int;
        str_to_big(str, int) -> (ref, int), raises;
    }

    Buffers {
        buffer_copy(ref, int, ref, int, int, int) -> None, raises;
        buffer_repeat(ref, int, int) -> None, raises;
        buffer_move(ref, ref, int) -> None, raises;
        buffer_clear(ref, int, int) -> None, raises;
        buffer_rotate(ref, int, int, int) -> None, raises;
        buffer_reverse(ref, int) -> None, raises;
        buffer_permute(ref, ref) -> None, raises;
        order_ints(ref, ref) -> None, raises;
        order_floats(ref, ref) -> None, raises;
        order_strings(ref, ref) -> None, raises;
        dict_compact(ref, ref, ref, int, int) -> None, raises;
        dict_index(ref, ref, int) -> None, raises;
        set_rehash(ref, ref, ref, ref) -> None, raises;
    }

    Arguments {
        // Array expressions.
        sweep_sum(ptr, ptr, ptr, int, ptr) -> None, raises;
        sweep(ptr, ptr, ptr, int) -> None, raises;
        sweep_ahead(ptr, ptr, ptr, int, ptr, ptr) -> None, raises;
        follow_strides(ptr) -> ptr;
        copy_view(ptr) -> None, raises;
        place_selected(ptr) -> None, raises;
        raise_shape_error(str, ptr) -> None, raises;

        // Exceptions.
        exception_new(int, str, int) -> ref, raises;
        exception_with_class(ref, str) -> ref, raises;
        exception_kind(ref) -> int;
        exception_form(ref) -> int;
        exception_name(ref) -> str, raises;
        exception_message(ref) -> str, raises;
        exception_raise(ref) -> None, raises;
        exception_catch() -> ref, raises;
        exception_class(ref) -> int, raises;
        exception_take(ref) -> ref, raises;
        instance_raise(ref, int, str, ref) -> None, raises;

        // Formatting.
        int_to_str(int) -> str, raises;
        uint_to_str(uint64) -> str, raises;
        float_to_str(float) -> str, raises;
        float32_to_str(float32) -> str, raises;
        complex_to_str(float, float) -> str, raises;
        complex64_to_str(float32, float32) -> str, raises;
        format_int(int, str) -> str, raises;
        format_uint(uint64, str) -> str, raises;
        format_float(float, str) -> str, raises;
        format_complex(float, float, str) -> str, raises;
        format_str(str, str) -> str, raises;
        brace_template(str) -> ref, raises;
        percent_template(str, bool) -> ref, raises;

        // Factorisations.
        matrix_solve(ptr) -> None, raises;
        matrix_log_determinant(ptr) -> None, raises;
        matrix_cholesky(ptr) -> None, raises;
        matrix_qr(ptr) -> None, raises;
        matrix_eigh(ptr) -> None, raises;
        matrix_eig(ptr) -> None, raises;
        matrix_svd(ptr) -> None, raises;

        // Math that CPython implements itself.
        round_float(float, int) -> float, raises;
        round_int(int, int) -> int, raises;
        pow_mod(int, int, int) -> int, raises;
        math_fsum(ref, int) -> float, raises;
        math_hypot(float, float) -> float;
        math_norm(ref, int) -> float, raises;
        math_ldexp(float, int) -> float;
        math_frexp(float) -> (float, int), raises;
        math_gamma(float) -> float;
        math_lgamma(float) -> float;

        // Objects.
        allocate(ptr, int) -> ref, raises;
        allocate_bytes(int) -> ref, raises;
        duplicate(ref) -> ref, raises;
        retain(ref) -> None;
        release(ref) -> None;

        // Parallel loops.
        are_independent(ptr, int, int, int) -> bool;
        run_prange(ptr, int, int, int, ptr, ptr, int) -> int, raises;
        run_range(ptr, int, int, ptr, ptr, ptr, int) -> int, raises;
        get_num_threads() -> int, raises;
        get_thread_id() -> int, raises;

        // Strings.
        str_encode(str, int) -> str, raises;
        bytes_decode(str, int) -> str, raises;
        bytes_from_buffer(ref, int) -> str, raises;
        str_to_int(str, int) -> int, raises;
        str_to_float(str) -> float, raises;
        str_to_complex(str) -> (float, float), raises;
        str_concat(str, str) -> str, raises;
        str_append(str, str) -> str, raises;
        str_join(str, ref, int) -> str, raises;
        str_repeat(str, int) -> str, raises;
        str_slice(str, int, int, int) -> str, raises;
        str_from_code(int) -> str, raises;
        str_upper(str) -> str, raises;
        str_lower(str) -> str, raises;
        str_title(str) -> str, raises;
        str_capitalize(str) -> str, raises;
        str_swapcase(str) -> str, raises;
        str_casefold(str) -> str, raises;
        str_isalpha(str) -> bool;
        str_isalnum(str) -> bool;
        str_isascii(str) -> bool;
        str_isdecimal(str) -> bool;
        str_isdigit(str) -> bool;
        str_isnumeric(str) -> bool;
        str_isspace(str) -> bool;
        str_isprintable(str) -> bool;
        str_isidentifier(str) -> bool;
        str_islower(str) -> bool;
        str_isupper(str) -> bool;
        str_istitle(str) -> bool;
        str_repr(str) -> str, raises;
        str_ascii(str) -> str, raises;
        str_hash(str) -> int;
        str_find(str, str, int, int) -> int;
        str_rfind(str, str, int, int) -> int;
        str_count(str, str, int, int) -> int;
        str_replace(str, str, str, int) -> str, raises;
        str_strip(str, bool, bool) -> str, raises;
        str_strip_chars(str, str, bool, bool) -> str, raises;
        str_ljust(str, int, str) -> str, raises;
        str_rjust(str, int, str) -> str, raises;
        str_center(str, int, str) -> str, raises;
        str_zfill(str, int) -> str, raises;
        str_expandtabs(str, int) -> str, raises;
        str_split(str, str, int, bool) -> ref, raises;
        str_split_words(str, int, bool) -> ref, raises;
        str_split_lines(str, bool) -> ref, raises;

        // Dicts and sets.
        hash_float(float) -> int;
        hash_none() -> int;
    }

    Session {
        // Printing arrays.
        array_to_str(ptr, int, int, ptr, bool) -> str, raises;
        set_print_option(str, int) -> None, raises;
        print_option(str) -> int, raises;

        // Only lowering calls these three, and it knows their real signatures.
        fault() -> None;
        request() -> None;
        tick() -> None;

        // C functions.
        call_foreign(int, ptr) -> (int, float), raises;

        // Fourier transforms.
        transform_rows(ptr, bool, float) -> None, raises;

        // Files.
        npy_save(ptr, str, bool, str) -> None, raises;
        npy_load(str) -> ref, raises;
        npy_type(ref) -> (int, int), raises;
        npy_layout(ref) -> (int, bool), raises;
        npy_length(ref, int) -> int, raises;
        npy_copy(ptr, ref) -> None, raises;
        npz_new() -> ref, raises;
        npz_add(ptr, str, bool, ref, str) -> None, raises;
        npz_save(ref, str, bool) -> None, raises;
        is_npz(str) -> bool, raises;
        npz_open(str) -> ref, raises;
        npz_count(ref) -> int, raises;
        npz_name(ref, int) -> str, raises;
        npz_load(ref, int, str) -> ref, raises;
        table_text(str, str) -> str, raises;
        table_split(ptr, str, str, str, str, str) -> ref, raises;
        table_shape(ref) -> (int, int), raises;
        table_field(ref, int) -> str, raises;
        table_parse(ptr, ref, str) -> None, raises;
        write_text_file(str, str) -> None, raises;
        stream_open(str, str) -> ref, raises;
        stream_read(ref, int) -> str, raises;
        stream_read_line(ref, bool, int) -> str, raises;
        stream_write(ref, str) -> None, raises;
        stream_seek(ref, int, int) -> int, raises;
        stream_flush(ref) -> None, raises;
        stream_close(ref) -> None, raises;
        stream_is_closed(ref) -> bool, raises;

        // Generators.
        generator_suspension(str) -> ref, raises;
        generator_close(bool) -> None, raises;
        generator_resumed(ref) -> None, raises;

        // Globals.
        switch_global(ptr, ptr) -> None;

        // Instances.
        new_identity() -> int, raises;

        // Input, output and clocks.
        write(str, bool) -> None, raises;
        write_later(int, str, bool) -> None, raises;
        read_line(str) -> str, raises;
        argument_count() -> int, raises;
        argument(int) -> str, raises;
        has_arguments() -> bool, raises;
        keep_arguments(ref) -> None, raises;
        kept_arguments() -> ref, raises;
        monotonic_nanoseconds() -> int, raises;
        epoch_nanoseconds() -> int, raises;
        sleep(float) -> None, raises;

        // Threads.
        exchange_chunk_size(int) -> int, raises;
        set_num_threads(int) -> None, raises;

        // The `random` module.
        random_new() -> int, raises;
        random_swap_spare(int, float) -> float, raises;
        random_seed(int, uint64) -> None, raises;
        random_seed_word(int, int) -> None, raises;
        random_unseed(int) -> None, raises;
        random_float(int) -> float, raises;
        random_bits(int, int) -> uint64, raises;
        random_below(int, uint64) -> uint64, raises;

        // `np.random`.
        system_entropy() -> uint64, raises;
        new_legacy_stream() -> ref, raises;
        seed_legacy_stream(ref, bool, int) -> None, raises;
        new_pcg_stream(ptr) -> ref, raises;
        draw_integers(ptr, ref, bool, uint64, uint64) -> None, raises;
        draw_uniform(ref, bool) -> float, raises;
        draw_uniform_single(ref, bool) -> float32, raises;
        draw_bounded(ref, bool, uint64) -> uint64, raises;
        draw_masked(ref, bool, uint64) -> uint64, raises;
        draw_normal(ref, bool) -> float, raises;
        draw_exponential(ref, bool) -> float, raises;
        draw_gamma(ref, bool, float) -> float, raises;
        draw_beta(ref, bool, float, float) -> float, raises;
        draw_pareto(ref, bool, float) -> float, raises;
        draw_rayleigh(ref, bool) -> float, raises;
        draw_poisson(ref, bool, float) -> int, raises;
        draw_binomial(ref, bool, int, float) -> int, raises;
        draw_geometric(ref, bool, float) -> int, raises;
    }
}
