export async function GET() {
  return new Response();
}

export const POST = async () => new Response();
