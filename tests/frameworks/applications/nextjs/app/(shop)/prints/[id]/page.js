export default function Print() {
  return null;
}
