# docker build -f Containerfile -t handwave .
FROM rust:1-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends binaryen
WORKDIR /handwave
COPY . .
RUN ./dev build

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
  && useradd --system handwave && install -d -o handwave -m 700 /data
COPY --from=build /handwave/target/release/handwave /usr/local/bin/
USER handwave
ENV HANDWAVE_DATA=/data HANDWAVE_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["handwave"]
CMD ["serve"]
