"""TypeScript and JavaScript, with the scripts of Vue and Svelte files."""
