int pin = 13;

void blink(int which) {
  digitalWrite(which, HIGH);
}
