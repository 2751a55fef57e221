# An image for CI jobs: prompt-run, git and the three agents' CLIs. Keys come from the environment.
FROM denoland/deno:2.9.6 AS build
WORKDIR /source
COPY . .
RUN deno task compile

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/* \
  && git config --system --add safe.directory '*'
ARG CLIS="@anthropic-ai/claude-code@2.1.358 @google/gemini-cli@0.72.0 @openai/codex@0.177.3"
RUN npm install --global $CLIS && npm cache clean --force
COPY --from=build /source/dist/prompt-run /usr/local/bin/prompt-run
# It stays root: in a CI job's container, no other user can write the checkout.
WORKDIR /project
CMD ["prompt-run", "--help"]
