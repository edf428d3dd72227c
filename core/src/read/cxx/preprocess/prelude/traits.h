// <cstddef>, <cstdint>, <type_traits>, <concepts>, <limits> and the compile-time half of <utility>, for both
// `std` and `cuda::std`.
#define PREDICATE(name, ...) \
    template <class T> struct name : integral_constant<bool, __VA_ARGS__> {}; \
    template <class T> inline constexpr bool name##_v = name<T>::value;
#define RELATION(name, ...) \
    template <class T, class U> struct name : integral_constant<bool, __VA_ARGS__> {}; \
    template <class T, class U> inline constexpr bool name##_v = name<T, U>::value;
#define CONSTRUCTION(name) \
    template <class T, class... Arguments> struct name : integral_constant<bool, __##name(T, Arguments...)> {}; \
    template <class T, class... Arguments> inline constexpr bool name##_v = name<T, Arguments...>::value;
#define TRANSFORM(name, ...) \
    template <class T> struct name { using type = __VA_ARGS__; }; template <class T> using name##_t = typename name<T>::type;
//: std cuda thrust
// Every other part may use these.
using ::size_t;
template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    using value_type = T;
    using type = integral_constant;
    constexpr operator T() const noexcept { return V; }
    constexpr T operator()() const noexcept { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;
//: ptrdiff_t intptr_t uintptr_t intmax_t uintmax_t
using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t; using ::intmax_t; using ::uintmax_t;
//: int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t
using ::int8_t; using ::uint8_t; using ::int16_t; using ::uint16_t;
using ::int32_t; using ::uint32_t; using ::int64_t; using ::uint64_t;
//: int_least8_t uint_least8_t int_least16_t uint_least16_t int_least32_t uint_least32_t int_least64_t
//: uint_least64_t int_fast8_t uint_fast8_t int_fast16_t uint_fast16_t int_fast32_t uint_fast32_t int_fast64_t
//: uint_fast64_t
#define WIDTHS(kind) \
    using ::int_##kind##8_t; using ::uint_##kind##8_t; using ::int_##kind##16_t; using ::uint_##kind##16_t; \
    using ::int_##kind##32_t; using ::uint_##kind##32_t; using ::int_##kind##64_t; using ::uint_##kind##64_t;
WIDTHS(least) WIDTHS(fast)
//: clock_t time_t
using ::clock_t; using ::time_t;
//: nullptr_t
using nullptr_t = decltype(nullptr);
//: byte
enum class byte : unsigned char {};
//: void_t
template <class...> using void_t = void;
//: conditional
template <bool, class T, class> struct conditional { using type = T; };
template <class T, class U> struct conditional<false, T, U> { using type = U; };
template <bool C, class T, class U> using conditional_t = typename conditional<C, T, U>::type;
//: enable_if
template <bool, class = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool C, class T = void> using enable_if_t = typename enable_if<C, T>::type;
//: conjunction disjunction negation
#define JUNCTION(name, neutral) \
    template <class...> struct name : integral_constant<bool, neutral> {}; \
    template <class T> struct name<T> : T {}; \
    template <class T, class U, class... Rest> struct name<T, U, Rest...> : conditional_t<bool(T::value) == neutral, name<U, Rest...>, T> {}; \
    template <class... T> inline constexpr bool name##_v = name<T...>::value;
JUNCTION(conjunction, true) JUNCTION(disjunction, false) PREDICATE(negation, !bool(T::value))
//: declval
template <class T> __add_rvalue_reference(T) declval() noexcept;
//: move
template <class T> constexpr __remove_reference_t(T) &&move(T &&value) noexcept { return static_cast<__remove_reference_t(T) &&>(value); }
//: forward
template <class T> constexpr T &&forward(__remove_reference_t(T) &value) noexcept { return static_cast<T &&>(value); }
template <class T> constexpr T &&forward(__remove_reference_t(T) &&value) noexcept { return static_cast<T &&>(value); }
//: addressof
template <class T> constexpr T *addressof(T &value) noexcept { return &value; }
//: is_void
PREDICATE(is_void, __is_void(T))
//: is_integral
PREDICATE(is_integral, __is_integral(T))
//: is_floating_point
PREDICATE(is_floating_point, __is_floating_point(T))
//: is_array
PREDICATE(is_array, __is_array(T))
//: is_enum
PREDICATE(is_enum, __is_enum(T))
//: is_union
PREDICATE(is_union, __is_union(T))
//: is_class
PREDICATE(is_class, __is_class(T))
//: is_function
PREDICATE(is_function, __is_function(T))
//: is_pointer
PREDICATE(is_pointer, __is_pointer(T))
//: is_lvalue_reference
PREDICATE(is_lvalue_reference, __is_lvalue_reference(T))
//: is_rvalue_reference
PREDICATE(is_rvalue_reference, __is_rvalue_reference(T))
//: is_member_object_pointer
PREDICATE(is_member_object_pointer, __is_member_object_pointer(T))
//: is_member_function_pointer
PREDICATE(is_member_function_pointer, __is_member_function_pointer(T))
//: is_fundamental
PREDICATE(is_fundamental, __is_fundamental(T))
//: is_arithmetic
PREDICATE(is_arithmetic, __is_arithmetic(T))
//: is_scalar
PREDICATE(is_scalar, __is_scalar(T))
//: is_object
PREDICATE(is_object, __is_object(T))
//: is_compound
PREDICATE(is_compound, __is_compound(T))
//: is_reference
PREDICATE(is_reference, __is_reference(T))
//: is_member_pointer
PREDICATE(is_member_pointer, __is_member_pointer(T))
//: is_const
PREDICATE(is_const, __is_const(T))
//: is_volatile
PREDICATE(is_volatile, __is_volatile(T))
//: is_trivial
PREDICATE(is_trivial, __is_trivial(T))
//: is_trivially_copyable
PREDICATE(is_trivially_copyable, __is_trivially_copyable(T))
//: is_standard_layout
PREDICATE(is_standard_layout, __is_standard_layout(T))
//: is_pod
PREDICATE(is_pod, __is_pod(T))
//: is_empty
PREDICATE(is_empty, __is_empty(T))
//: is_polymorphic
PREDICATE(is_polymorphic, __is_polymorphic(T))
//: is_abstract
PREDICATE(is_abstract, __is_abstract(T))
//: is_final
PREDICATE(is_final, __is_final(T))
//: is_aggregate
PREDICATE(is_aggregate, __is_aggregate(T))
//: is_signed
PREDICATE(is_signed, __is_signed(T))
//: is_unsigned
PREDICATE(is_unsigned, __is_unsigned(T))
//: is_destructible
PREDICATE(is_destructible, __is_destructible(T))
//: is_trivially_destructible
PREDICATE(is_trivially_destructible, __is_trivially_destructible(T))
//: is_nothrow_destructible
PREDICATE(is_nothrow_destructible, __is_nothrow_destructible(T))
//: is_same
RELATION(is_same, __is_same(T, U))
//: is_base_of
RELATION(is_base_of, __is_base_of(T, U))
//: is_convertible
RELATION(is_convertible, __is_convertible(T, U))
//: is_assignable
RELATION(is_assignable, __is_assignable(T, U))
//: is_trivially_assignable
RELATION(is_trivially_assignable, __is_trivially_assignable(T, U))
//: is_nothrow_assignable
RELATION(is_nothrow_assignable, __is_nothrow_assignable(T, U))
//: is_null_pointer
PREDICATE(is_null_pointer, __is_same(__remove_cv(T), decltype(nullptr)))
//: is_constructible is_default_constructible is_copy_constructible is_move_constructible is_copy_assignable
//: is_move_assignable is_trivially_constructible is_trivially_default_constructible is_trivially_copy_constructible
//: is_trivially_move_constructible is_trivially_copy_assignable is_trivially_move_assignable is_nothrow_constructible
//: is_nothrow_default_constructible is_nothrow_copy_constructible is_nothrow_move_constructible
//: is_nothrow_copy_assignable is_nothrow_move_assignable
#define SPECIAL_MEMBERS(is) \
    CONSTRUCTION(is##_constructible) PREDICATE(is##_default_constructible, __##is##_constructible(T)) \
    PREDICATE(is##_copy_constructible, __##is##_constructible(T, __add_lvalue_reference(const T))) \
    PREDICATE(is##_move_constructible, __##is##_constructible(T, __add_rvalue_reference(T))) \
    PREDICATE(is##_copy_assignable, __##is##_assignable(__add_lvalue_reference(T), __add_lvalue_reference(const T))) \
    PREDICATE(is##_move_assignable, __##is##_assignable(__add_lvalue_reference(T), __add_rvalue_reference(T)))
SPECIAL_MEMBERS(is) SPECIAL_MEMBERS(is_trivially) SPECIAL_MEMBERS(is_nothrow)
//: remove_const
TRANSFORM(remove_const, __remove_const(T))
//: remove_volatile
TRANSFORM(remove_volatile, __remove_volatile(T))
//: remove_cv
TRANSFORM(remove_cv, __remove_cv(T))
//: remove_cvref
TRANSFORM(remove_cvref, __remove_cvref(T))
//: remove_pointer
TRANSFORM(remove_pointer, __remove_pointer(T))
//: remove_extent
TRANSFORM(remove_extent, __remove_extent(T))
//: remove_all_extents
TRANSFORM(remove_all_extents, __remove_all_extents(T))
//: add_pointer
TRANSFORM(add_pointer, __add_pointer(T))
//: add_lvalue_reference
TRANSFORM(add_lvalue_reference, __add_lvalue_reference(T))
//: add_rvalue_reference
TRANSFORM(add_rvalue_reference, __add_rvalue_reference(T))
//: decay
TRANSFORM(decay, __decay(T))
//: make_signed
TRANSFORM(make_signed, __make_signed(T))
//: make_unsigned
TRANSFORM(make_unsigned, __make_unsigned(T))
//: remove_reference
TRANSFORM(remove_reference, __remove_reference_t(T))
//: add_const add_volatile add_cv type_identity
TRANSFORM(add_const, const T) TRANSFORM(add_volatile, volatile T) TRANSFORM(add_cv, const volatile T)
TRANSFORM(type_identity, T)
//: underlying_type
template <class T, bool = __is_enum(T)> struct __underlying {};
template <class T> struct __underlying<T, true> { using type = __underlying_type(T); };
template <class T> struct underlying_type : __underlying<T> {};
template <class T> using underlying_type_t = typename underlying_type<T>::type;
//: alignment_of
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> inline constexpr size_t alignment_of_v = alignof(T);
//: rank
template <class T> struct rank : integral_constant<size_t, 0> {};
template <class T> struct rank<T[]> : integral_constant<size_t, rank<T>::value + 1> {};
template <class T, size_t N> struct rank<T[N]> : integral_constant<size_t, rank<T>::value + 1> {};
template <class T> inline constexpr size_t rank_v = rank<T>::value;
//: extent
template <class T, unsigned I = 0> struct extent : integral_constant<size_t, 0> {};
template <class T, unsigned I> struct extent<T[], I> : integral_constant<size_t, I == 0 ? 0 : extent<T, I - 1>::value> {};
template <class T, size_t N, unsigned I> struct extent<T[N], I> : integral_constant<size_t, I == 0 ? N : extent<T, I - 1>::value> {};
template <class T, unsigned I = 0> inline constexpr size_t extent_v = extent<T, I>::value;
//: aligned_storage
// Each library chooses its own default for the alignment, so there is none here.
template <size_t Size, size_t Align> struct aligned_storage { struct type { alignas(Align) unsigned char data[Size]; }; };
template <size_t Size, size_t Align> using aligned_storage_t = typename aligned_storage<Size, Align>::type;
//: common_type
template <class...> struct common_type {};
template <class... T> using common_type_t = typename common_type<T...>::type;
template <class T, class U, class = void> struct __common_of_two {};
template <class T, class U> struct __common_of_two<T, U, void_t<decltype(false ? declval<T>() : declval<U>())>> {
    using type = __decay(decltype(false ? declval<T>() : declval<U>()));
};
template <class, class...> struct __common_of_many {};
template <class T, class U, class... Rest> struct __common_of_many<void_t<common_type_t<T, U>>, T, U, Rest...> : common_type<common_type_t<T, U>, Rest...> {};
template <class T> struct common_type<T> : common_type<T, T> {};
template <class T, class U> struct common_type<T, U>
    : conditional_t<__is_same(T, __decay(T)) && __is_same(U, __decay(U)), __common_of_two<T, U>, common_type<__decay(T), __decay(U)>> {};
template <class T, class U, class V, class... Rest> struct common_type<T, U, V, Rest...> : __common_of_many<void, T, U, V, Rest...> {};
//: invoke_result result_of is_invocable
// A call through a pointer to a member is left undefined, and so unknown.
template <class, class F, class... A> struct __call { static constexpr bool is_valid = false; };
template <class F, class... A> struct __call<void_t<decltype(declval<F>()(declval<A>()...))>, F, A...> {
    static constexpr bool is_valid = true;
    using type = decltype(declval<F>()(declval<A>()...));
};
template <class F> struct __member_call;
template <class F, class... A> struct invoke_result : conditional_t<__is_member_pointer(__decay(F)), __member_call<F>, __call<void, F, A...>> {};
template <class F, class... A> using invoke_result_t = typename invoke_result<F, A...>::type;
template <class> struct result_of;
template <class F, class... A> struct result_of<F(A...)> : invoke_result<F, A...> {};
template <class T> using result_of_t = typename result_of<T>::type;
template <class F, class... A> struct is_invocable : integral_constant<bool, invoke_result<F, A...>::is_valid> {};
template <class F, class... A> inline constexpr bool is_invocable_v = is_invocable<F, A...>::value;
//: integer_sequence index_sequence index_sequence_for
template <class T, T... V> struct integer_sequence {
    using value_type = T;
    static constexpr size_t size() noexcept { return sizeof...(V); }
};
template <size_t... V> using index_sequence = integer_sequence<size_t, V...>;
template <class T, T N> using make_integer_sequence = __make_integer_seq<integer_sequence, T, N>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;
//: same_as integral signed_integral unsigned_integral floating_point derived_from convertible_to
template <class T, class U> concept same_as = __is_same(T, U);
template <class T> concept integral = __is_integral(T);
template <class T> concept signed_integral = integral<T> && __is_signed(T);
template <class T> concept unsigned_integral = integral<T> && !__is_signed(T);
template <class T> concept floating_point = __is_floating_point(T);
template <class T, class U> concept derived_from = __is_base_of(U, T) && __is_convertible(const volatile T *, const volatile U *);
template <class T, class U> concept convertible_to = __is_convertible(T, U);
//: initializer_list
#ifndef LIBCUDACXX
template <class T> class initializer_list {
    const T *_begin;
#ifdef _WIN32
    const T *_end;
#else
    size_t _size;
#endif
public:
    using value_type = T;
};
#else
using ::std::initializer_list;
#endif
//: min max clamp
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr const T &clamp(const T &value, const T &low, const T &high) { return value < low ? low : high < value ? high : value; }
template <class T, size_t N> constexpr T min(const T (&list)[N]) {
    T least = list[0];
    for (size_t i = 1; i < N; ++i) if (list[i] < least) least = list[i];
    return least;
}
template <class T, size_t N> constexpr T max(const T (&list)[N]) {
    T greatest = list[0];
    for (size_t i = 1; i < N; ++i) if (greatest < list[i]) greatest = list[i];
    return greatest;
}
//: gcd lcm
template <class T, class U> constexpr common_type_t<T, U> gcd(T a, U b) {
    common_type_t<T, U> x = a < 0 ? -a : a, y = b < 0 ? -b : b;
    while (y != 0) { auto rest = x % y; x = y; y = rest; }
    return x;
}
template <class T, class U> constexpr common_type_t<T, U> lcm(T a, U b) {
    return a == 0 || b == 0 ? 0 : (a < 0 ? -a : a) / gcd(a, b) * (b < 0 ? -b : b);
}
//: has_single_bit bit_width bit_ceil bit_floor popcount
template <class T> constexpr int bit_width(T value) { return value == 0 ? 0 : 1 + bit_width(T(value >> 1)); }
template <class T> constexpr int popcount(T value) { return value == 0 ? 0 : int(value & 1) + popcount(T(value >> 1)); }
template <class T> constexpr bool has_single_bit(T value) { return popcount(value) == 1; }
template <class T> constexpr T bit_floor(T value) { return value == 0 ? 0 : T(1) << (bit_width(value) - 1); }
template <class T> constexpr T bit_ceil(T value) { return value <= 1 ? 1 : T(1) << bit_width(T(value - 1)); }
//: numeric_limits
// Other types' limits are left undefined, and so unknown: a header may specialize them.
template <class T, bool = __is_integral(T)> struct __limits;
template <class T> struct __limits<T, true> {
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_signed = T(-1) < T(0);
    static constexpr bool is_iec559 = false, is_bounded = true, has_infinity = false, has_quiet_NaN = false;
    static constexpr int radix = 2, digits = __is_same(T, bool) ? 1 : int(sizeof(T) * 8) - is_signed;
    static constexpr int digits10 = digits * 643 / 2136;
    static constexpr T max() noexcept { return T(((T(1) << (digits - 1)) - 1) * 2 + 1); }
    static constexpr T min() noexcept { return is_signed ? T(-max() - 1) : T(0); }
    static constexpr T lowest() noexcept { return min(); }
};
#define FLOAT_LIMITS(T, prefix) template <> struct __limits<T, false> { \
    static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_signed = true; \
    static constexpr bool is_iec559 = true, is_bounded = true, has_infinity = true, has_quiet_NaN = true; \
    static constexpr int radix = 2, digits = prefix##_MANT_DIG, digits10 = prefix##_DIG; \
    static constexpr int min_exponent = prefix##_MIN_EXP, max_exponent = prefix##_MAX_EXP; \
    static constexpr T max() noexcept { return prefix##_MAX; } \
    static constexpr T min() noexcept { return prefix##_MIN; } \
    static constexpr T lowest() noexcept { return -max(); } \
    static constexpr T epsilon() noexcept { return prefix##_EPSILON; } \
    static T infinity() noexcept; static T quiet_NaN() noexcept; };
FLOAT_LIMITS(float, FLT) FLOAT_LIMITS(double, DBL)
template <class T> struct numeric_limits : __limits<__remove_cv(T)> {};
//: input_iterator_tag output_iterator_tag forward_iterator_tag bidirectional_iterator_tag random_access_iterator_tag
struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};
//: iterator_traits
template <class I, class = void> struct __iterator_members {};
template <class I> struct __iterator_members<I,
    void_t<typename I::iterator_category, typename I::value_type, typename I::difference_type, typename I::pointer, typename I::reference>> {
    using iterator_category = typename I::iterator_category;
    using value_type = typename I::value_type;
    using difference_type = typename I::difference_type;
    using pointer = typename I::pointer;
    using reference = typename I::reference;
};
template <class I> struct iterator_traits : __iterator_members<I> {};
template <class T> struct iterator_traits<T *> {
    using iterator_category = random_access_iterator_tag;
    using value_type = __remove_cv(T);
    using difference_type = ptrdiff_t;
    using pointer = T *;
    using reference = T &;
};
//: plus minus multiplies divides less greater less_equal greater_equal equal_to not_equal_to
// libstdc++ derives these from an empty class, which two of them in one object cannot share an address with.
template <class, class, class> struct __binary_function {};
#undef FUNCTOR_BASE
#if defined(LIBCUDACXX) || defined(_WIN32)
#define FUNCTOR_BASE(result)
#else
#define FUNCTOR_BASE(result) : __binary_function<T, T, result>
#endif
#define FUNCTOR(name, result, op) \
    template <class T = void> struct name FUNCTOR_BASE(result) { constexpr result operator()(const T &a, const T &b) const { return a op b; } }; \
    template <> struct name<void> { template <class T, class U> constexpr auto operator()(T &&a, U &&b) const -> decltype(a op b) { return a op b; } };
FUNCTOR(plus, T, +) FUNCTOR(minus, T, -) FUNCTOR(multiplies, T, *) FUNCTOR(divides, T, /) FUNCTOR(less, bool, <)
FUNCTOR(greater, bool, >) FUNCTOR(less_equal, bool, <=) FUNCTOR(greater_equal, bool, >=) FUNCTOR(equal_to, bool, ==)
FUNCTOR(not_equal_to, bool, !=)
