import type { Mermaid } from 'mermaid';

/** The build puts Mermaid in front of this file. Here it has no document to touch and no token to read. */
declare const mermaid: Mermaid;

export type Drawing = { light: string; dark: string; width: number } | { error: string };

async function draw(source: string): Promise<Drawing> {
  const render = (theme: 'neutral' | 'dark') =>
    mermaid.render('diagram', source, { config: { theme, securityLevel: 'strict' } });
  try {
    const { svg, width } = await render('neutral');
    return { light: svg, dark: (await render('dark')).svg, width };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

addEventListener('message', async ({ data }: MessageEvent<string>) => postMessage(await draw(data)));
