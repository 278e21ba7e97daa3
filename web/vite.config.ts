import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // The server gives each page a <base>, so that the app works under any prefix.
  base: "./",
  plugins: [react()],
  build: {
    outDir: "dist/app",
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    // The first versions with light-dark().
    target: ["chrome123", "firefox120", "safari17.5"],
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:7473", changeOrigin: false } } },
  test: { include: ["src/**/*.test.ts"] },
});
