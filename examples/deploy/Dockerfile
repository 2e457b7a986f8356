# From the repository's root: docker build --file examples/deploy/Dockerfile --tag searchwright .
# Nothing here needs BuildKit, which `az acr build` does not use.

FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY LICENSE tsconfig.json tsup.config.ts ./
COPY src ./src
RUN SKIP_TYPES=1 npm run build
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji tini \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner=1000 --group=1000 --mode=0700 /data
WORKDIR /app
COPY --from=build /app/LICENSE /app/package.json ./
COPY --from=build /app/node_modules ./node_modules
COPY --from=build /app/dist ./dist

# Variables and not flags, so that whoever runs the image can change them.
ENV NODE_ENV=production \
    PORT=8765 \
    SEARCHWRIGHT_EXECUTABLE_PATH=/usr/bin/chromium \
    SEARCHWRIGHT_HOST=0.0.0.0 \
    SEARCHWRIGHT_STATE_DIR=/data \
    SEARCHWRIGHT_TOOLS=search,browser

# The base image's "node" user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME ["/data"]
EXPOSE 8765
HEALTHCHECK --interval=30s --timeout=10s --start-period=20s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.SEARCHWRIGHT_PORT || process.env.PORT}/healthz`).then((answer) => process.exit(answer.ok ? 0 : 1))"]

# No shell may come before node: sh drops variables with dots in their names, such as PWD_example.com.
# That rules out npm, and the base image's own entry point. tini reaps the browser's processes.
ENTRYPOINT ["tini", "--"]
CMD ["node", "dist/cli.js", "serve"]
