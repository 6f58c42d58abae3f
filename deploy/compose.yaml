# Doorplate with PostgreSQL. From this folder:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --detach
#   docker compose logs doorplate    # shows the set-up address
#
# Behind a proxy, add DOORPLATE_PUBLIC_URL and DOORPLATE_TRUSTED_PROXIES to .env.

name: doorplate

services:
  doorplate:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      DOORPLATE_DATABASE_URL: postgres://doorplate@postgres/doorplate
      # Apart from the URL, so that it needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      DOORPLATE_PUBLIC_URL: ${DOORPLATE_PUBLIC_URL:-http://localhost:3000}
      # Without a value, these are passed on only if they are set.
      DOORPLATE_TRUSTED_PROXIES:
      DOORPLATE_ALLOW_OUTBOUND:
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      # Holds master.key, without which the database does not start.
      - doorplate:/data
    depends_on:
      postgres:
        condition: service_healthy
    # Running turns get 25 seconds to finish.
    stop_grace_period: 40s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: doorplate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that creates the database listens on a socket file alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=doorplate]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  doorplate:
  postgres:
