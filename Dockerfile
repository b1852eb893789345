FROM debian:bookworm-slim

# Redis is for a container that runs alone, without REDIS_URL.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3-venv redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home captionwatch \
    && install --directory --owner captionwatch --mode 700 /data

ENV PATH=/opt/captionwatch/bin:$PATH PYTHONUTF8=1 PYTHONUNBUFFERED=1 CAPTIONWATCH_DATA=/data

COPY requirements.txt /src/
RUN python3 -m venv /opt/captionwatch && pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src/
RUN pip install --no-cache-dir --no-deps /src

USER captionwatch
WORKDIR /home/captionwatch
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["captionwatch"]
CMD ["serve", "--host", "0.0.0.0"]
