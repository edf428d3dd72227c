// The standard library's classes that are passed by value: libstdc++'s, and with LIBCUDACXX libcu++'s.
// Microsoft's library is not recorded, so on Windows there is only what the standard lays down.
//: tuple_size tuple_element
template <class> struct tuple_size;
template <class T> struct tuple_size<const T> : tuple_size<T> {};
template <class T> inline constexpr size_t tuple_size_v = tuple_size<T>::value;
template <size_t, class> struct tuple_element;
template <size_t I, class T> struct tuple_element<I, const T> { using type = const typename tuple_element<I, T>::type; };
template <size_t I, class T> using tuple_element_t = typename tuple_element<I, T>::type;
//: array
template <class T, size_t N> struct array {
    using value_type = T;
    using size_type = size_t;
    T elements[N];
    constexpr size_t size() const noexcept { return N; }
    constexpr T &operator[](size_t index) { return elements[index]; }
    constexpr const T &operator[](size_t index) const { return elements[index]; }
    T *data() noexcept;
    const T *data() const noexcept;
};
#if defined(_WIN32)
template <class T> struct array<T, 0>;
#elif defined(LIBCUDACXX)
template <class T> struct array<T, 0> { using value_type = T; alignas(T) char unused[sizeof(T)]; };
#else
template <class T> struct array<T, 0> { using value_type = T; struct {} elements; };
#endif
template <class T, size_t N> struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <size_t I, class T, size_t N> struct tuple_element<I, array<T, N>> { using type = T; };
//: pair
#ifdef LIBCUDACXX
template <class T, class U> struct __pair_base { T first; U second; __pair_base(); };
template <class T, class U> struct pair : __pair_base<T, U> { using first_type = T; using second_type = U; };
#else
template <class T, class U> struct pair {
    using first_type = T;
    using second_type = U;
    T first;
    U second;
    constexpr pair() : first(), second() {}
    constexpr pair(const T &first, const U &second) : first(first), second(second) {}
    pair &operator=(const pair &);
};
#endif
template <class T, class U> pair<__decay(T), __decay(U)> make_pair(T &&, U &&);
template <class T, class U> struct tuple_size<pair<T, U>> : integral_constant<size_t, 2> {};
template <size_t I, class T, class U> struct tuple_element<I, pair<T, U>> { using type = __type_pack_element<I, T, U>; };
//: complex
#ifdef LIBCUDACXX
template <class T> struct alignas(2 * sizeof(T)) complex { using value_type = T; T real, imag; complex(T = T(), T = T()); };
#else
template <class T> struct complex { using value_type = T; T real, imag; complex(T = T(), T = T()); };
#endif
//: tuple get
#ifdef _WIN32
template <class...> class tuple;
#else
template <size_t I, class T, bool = __is_empty(T) && !__is_final(T)> struct __tuple_leaf { T value; __tuple_leaf(); };
#define NUMBERED_LEAF(I) template <class T> struct __tuple_leaf<I, T, false> { T _##I; __tuple_leaf(); };
NUMBERED_LEAF(0) NUMBERED_LEAF(1) NUMBERED_LEAF(2) NUMBERED_LEAF(3) NUMBERED_LEAF(4) NUMBERED_LEAF(5) NUMBERED_LEAF(6)
NUMBERED_LEAF(7) NUMBERED_LEAF(8) NUMBERED_LEAF(9)
#ifdef LIBCUDACXX
template <size_t I, class T> struct __tuple_leaf<I, T, true> : T {};
template <class, class...> struct __tuple_leaves;
#if TOOLKIT == 12
// An empty base switches its special members on and off, and a nested tuple's cannot share its address.
struct __tuple_switches {};
template <size_t... I, class... T> struct __tuple_leaves<index_sequence<I...>, T...> : __tuple_leaf<I, T>..., __tuple_switches {};
#else
template <size_t... I, class... T> struct __tuple_leaves<index_sequence<I...>, T...> : __tuple_leaf<I, T>... {};
#endif
template <class... T> class tuple { __tuple_leaves<index_sequence_for<T...>, T...> elements; };
#else
// The last element comes first. A tuple of empty elements takes a byte within another.
template <class...> class tuple;
template <class T> inline constexpr bool __has_elements = false;
template <class T, class... Rest> inline constexpr bool __has_elements<tuple<T, Rest...>> = true;
template <size_t I, class T> struct __tuple_leaf<I, T, true> { [[no_unique_address]] T value; __tuple_leaf(); };
template <size_t I, class T> using __leaf_for = __tuple_leaf<I, T, __is_empty(T) && !__is_final(T) && !__has_elements<T>>;
template <size_t, class...> struct __tuple_tail;
template <size_t I, class T> struct __tuple_tail<I, T> : __leaf_for<I, T> { __tuple_tail(const __tuple_tail &) = default; __tuple_tail(__tuple_tail &&); };
template <size_t I, class T, class U, class... Rest> struct __tuple_tail<I, T, U, Rest...> : __tuple_tail<I + 1, U, Rest...>, __leaf_for<I, T> {};
template <class... T> class tuple : public __tuple_tail<0, T...> {};
#endif
template <> class tuple<> { public: tuple() = default; template <class T> tuple(T, T); };
#endif
template <class... T> tuple<__decay(T)...> make_tuple(T &&...);
template <class... T> struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <size_t I, class... T> struct tuple_element<I, tuple<T...>> { using type = __type_pack_element<I, T...>; };
template <size_t I, class T> typename tuple_element<I, T>::type &get(T &);
template <size_t I, class T> typename tuple_element<I, T>::type &&get(T &&);
//: optional
#ifdef _WIN32
template <class> class optional;
#else
template <class T> struct __optional_payload { union { char _none; T _value; }; bool _has_value; __optional_payload(); };
#ifdef LIBCUDACXX
template <class T> class optional : __optional_payload<T> { public: using value_type = T; };
template <class T> class optional<T &>;
#else
template <class T> class optional { __optional_payload<T> _payload; public: using value_type = T; };
#endif
#endif
//: span dynamic_extent
inline constexpr size_t dynamic_extent = size_t(-1);
#if defined(_WIN32) && !defined(LIBCUDACXX)
template <class T, size_t = dynamic_extent> class span;
#else
template <class T, size_t N = dynamic_extent> class span { T *_data; public: using element_type = T; static constexpr size_t extent = N; };
template <class T> class span<T, dynamic_extent> { T *_data; size_t _size; public: using element_type = T; };
#endif
//: reference_wrapper
template <class T> class reference_wrapper { T *_pointer; public: using type = T; };
//: allocator
#ifndef LIBCUDACXX
#ifdef _WIN32
template <class T> class allocator { public: using value_type = T; };
#else
template <class> class __new_allocator {};
template <class T> class allocator : public __new_allocator<T> { public: using value_type = T; };
#endif
#endif
//: exception bad_alloc runtime_error logic_error length_error out_of_range invalid_argument
#if !defined(LIBCUDACXX) && !defined(_WIN32)
class exception { public: virtual ~exception(); };
class bad_alloc : public exception {};
class runtime_error : public exception { char *_message; };
class logic_error : public exception { char *_message; };
class length_error : public logic_error {};
class out_of_range : public logic_error {};
class invalid_argument : public logic_error {};
#endif
