template <class T, int N = 2> struct Box { T items[N]; bool used; };
template <class T> struct Box<T *, 1> { char only; };
template <> struct Box<char, 3> { double special; };
template <class T> using Triple = Box<T, 3>;
template <int N> struct Factorial { static constexpr int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static constexpr int value = 1; };
template <class T> constexpr int kLanes = 16 / sizeof(T);
template <class T> struct Traits { using Wide = typename std::conditional<(sizeof(T) > 2), double, float>::type; };
template <class T> struct alignas(sizeof(T) * 4) Quad { typename Traits<T>::Wide wide; T lanes[kLanes<T> >> 1]; };
template <class... Ts> struct Tuple;
template <> struct Tuple<> {};
template <class Head, class... Tail> struct Tuple<Head, Tail...> : Tuple<Tail...> { Head head; };
template <class T, class = void> struct Pick { char small; };
template <class T> struct Pick<T, std::enable_if_t<std::is_same_v<T, int>>> { long large; };
template <template <class, int> class Holder> struct Wrap { Holder<short, 5> held; };
template <class T> struct Node { Node<Node<T>> *endless; T value; template <class U> struct Rebind { U other; T own; }; };

extern "C" __global__ void boxes(char, Box<short>, Box<int *, 1>, Triple<char>, Box<Box<char, 5>>) {}
extern "C" __global__ void computed(char, Box<char, Factorial<4>::value>, Quad<short>, Quad<float>) {}
extern "C" __global__ void variadic(char, Tuple<char, double, short>, Pick<int>, Pick<float>) {}
extern "C" __global__ void nested(char, Wrap<Box>, Node<short>, Node<char>::Rebind<int>) {}
