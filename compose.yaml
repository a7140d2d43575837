x-moot: &moot
  build: .
  env_file: .env
  environment:
    REDIS_URL: redis://redis:6379
    MOOT_HOST: 0.0.0.0 # inside the container; the one in .env says where the port is published
  # For moot.toml, which the image links to. Mounted by itself, a missing file would be created as a folder.
  volumes: [".:/config:ro"]
  depends_on: [redis]
  restart: unless-stopped
  stop_grace_period: 30s

services:
  web:
    <<: *moot
    command: serve
    ports: ["${MOOT_HOST:-127.0.0.1}:3000:3000"]
  worker:
    <<: *moot
    command: worker
  redis:
    image: redis:7
    command: redis-server --appendonly yes --maxmemory-policy noeviction
    volumes: [redis:/data]
    restart: unless-stopped

volumes:
  redis:
