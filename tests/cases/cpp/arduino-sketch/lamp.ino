void setup() {
  blink(pin);
}

void loop() {}
