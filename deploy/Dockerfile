# Builds the Debian package, and installs it in a small image. From the root of the checkout:
#
#   docker build -f deploy/Dockerfile -t tarry .
#   docker run -v "$PWD/tarry.toml:/etc/tarry/tarry.toml:ro" tarry
FROM debian:12 AS build
# ./dev takes the tested librdkafka from conda-forge.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates dpkg-dev file
WORKDIR /tarry
COPY . .
RUN ./dev build && build/bin/tarry --version | grep -F 'librdkafka 2.14.1' && cpack --config build/CPackConfig.cmake -B /package

FROM debian:12-slim
RUN --mount=type=bind,from=build,source=/package,target=/package \
    apt-get update && apt-get install -y --no-install-recommends ca-certificates /package/tarry_*.deb && rm -rf /var/lib/apt/lists/*
USER 65534:65534
ENTRYPOINT ["tarry"]
CMD ["run", "/etc/tarry/tarry.toml"]
