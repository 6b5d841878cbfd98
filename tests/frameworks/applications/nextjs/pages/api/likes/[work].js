export default function like(request, response) {
  response.end();
}
