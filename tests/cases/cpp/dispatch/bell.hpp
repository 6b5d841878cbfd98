#pragma once

#include <exception>

struct Bell {
    virtual ~Bell() {}
    virtual int ring(int times) const = 0;
    int tone() { return 1; }
    int tone() const { return 2; }
};

struct Gong : Bell {
    explicit Gong(int size) {}
    int ring(int times) const;
    int ring(double) const { return 0; }
};

struct Chime final : Gong {
    using Gong::Gong;
    int ring(int times) const override { return Gong::ring(times); }
};

struct Buzzer : Bell {
    int ring(int) const override { return 3; }
};

struct Phone { int ring(int) const { return 4; } };

struct Crack : std::exception {
    const char* what() const noexcept override { return ""; }
};

template <class T> struct Handle {
    typedef T Held;
    Held* operator->() const { return held; }
    int strike() const { return held->ring(1); }
    T* held;
};

template <class T> T& first(Handle<T>& handle) { return *handle.held; }

struct Louder { bool operator()(int a) const { return a > 1; } };
