function serve() {
  return new Response();
}

export { serve as GET, serve as PUT };
