# The site, a worker, PostgreSQL, Redis and S3. docs/installing.md says how to make the .env file with the secrets.
name: captionwatch

x-captionwatch: &captionwatch
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  env_file: .env # Also for any other setting, such as CAPTIONWATCH_URL.
  environment:
    DATABASE_URL: postgres://captionwatch:${POSTGRES_PASSWORD:?}@postgres:5432/captionwatch
    REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
    CAPTIONWATCH_S3_ENDPOINT: http://s3:8333
    CAPTIONWATCH_S3_BUCKET: captionwatch # SeaweedFS makes it at the first write.
    AWS_ACCESS_KEY_ID: captionwatch
    AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?}
    # Not one for each core of the host: the database's connections must suffice on any host. See docs/scaling.md.
    CAPTIONWATCH_WORKERS: ${CAPTIONWATCH_WORKERS:-2}

services:
  site:
    <<: *captionwatch
    command: serve --host 0.0.0.0 --workers 0
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["site:/data"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
      s3: { condition: service_healthy }

  worker:
    <<: *captionwatch
    command: worker
    depends_on: [site]

  postgres:
    image: postgres:18
    user: postgres
    command: postgres -c max_connections=${POSTGRES_MAX_CONNECTIONS:-300}
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: captionwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username captionwatch
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7.2
    user: redis
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?}"]

  s3:
    image: chrislusf/seaweedfs:4.18 # Its entry point changes from root to the user seaweed.
    restart: unless-stopped
    # Only S3 asks for a password, so the other parts listen inside the container alone.
    command: >-
      server -ip=127.0.0.1 -master.telemetry=false -master.volumePreallocate=false
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: captionwatch
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?}
    volumes: ["s3:/data"]
    healthcheck:
      test: wget --quiet --output-document=/dev/null http://127.0.0.1:8333/healthz
      interval: 5s
      start_period: 60s

volumes:
  site:
  postgres:
  s3:
