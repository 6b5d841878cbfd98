namespace radio {
struct Dial { void turn() {} };
struct Knob { void turn() {} };
class Tuner {
public:
    Tuner();
    int band();
private:
    class Parts;
    Parts* parts;
};
namespace digital {
struct Tuner { int band(); };
}
}
