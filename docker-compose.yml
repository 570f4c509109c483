# Florada on Airflow's CeleryExecutor. docs/deployment.md says how to write .env.
name: florada

x-florada: &florada
  build: .
  image: florada:0.1.0
  restart: unless-stopped
  depends_on:
    airflow-setup: { condition: service_completed_successfully }
    store-setup: { condition: service_completed_successfully }
    broker: { condition: service_healthy }
  volumes:
    - ${WORKSPACE:-./workspace}:/workspace:ro
    - logs:/home/florada/airflow/logs
  env_file:
    - { path: "${WORKSPACE:-./workspace}/logins.env", required: false }
  environment:
    FLORADA_DATABASE_URL: postgresql://florada:${DATABASE_PASSWORD:?}@postgres/florada
    FLORADA_STORE_URL: http://store:3900/florada
    FLORADA_STORE_ACCESS_KEY: GK${STORE_KEY:?}
    FLORADA_STORE_SECRET_KEY: ${STORE_SECRET:?}
    FLORADA_STORE_REGION: us-east-1
    FLORADA_AIRFLOW_URL: http://api-server:8080
    FLORADA_AIRFLOW_USER: admin
    FLORADA_AIRFLOW_PASSWORD: ${ADMIN_PASSWORD:?}
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__FERNET_KEY: ""
    AIRFLOW__API__BASE_URL: http://127.0.0.1:8080
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_SECRET:?}
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_SECRET:?}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://florada:${DATABASE_PASSWORD:?}@postgres/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${BROKER_PASSWORD:?}@broker:6379/0
    AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg2://florada:${DATABASE_PASSWORD:?}@postgres/airflow
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "40"

x-checked: &checked { interval: 30s, timeout: 30s, retries: 5, start_period: 60s }

x-worker: &worker
  <<: *florada
  healthcheck:
    <<: *checked
    test: celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --destination "celery@$$(hostname)"

services:
  postgres:
    image: postgres:17.10-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: florada
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    configs:
      - { source: airflow-database, target: /docker-entrypoint-initdb.d/airflow.sql }
    volumes: [postgres:/var/lib/postgresql/data]
    ports: ["127.0.0.1:5432:5432"]
    healthcheck:
      <<: *checked
      test: pg_isready --host 127.0.0.1 --username florada

  store:
    image: dxflrs/garage:v2.2.0
    restart: unless-stopped
    environment: &store-secret
      GARAGE_RPC_SECRET: ${STORE_RPC_SECRET:?}
    configs: &store-settings
      - { source: garage, target: /etc/garage.toml }
    volumes: [store:/store]
    ports: ["127.0.0.1:3900:3900"]
    healthcheck:
      <<: *checked
      test: [CMD, /garage, status]

  store-setup:
    build: .
    image: florada:0.1.0
    user: root
    network_mode: service:store
    depends_on:
      store: { condition: service_healthy }
    environment:
      <<: *store-secret
      KEY: GK${STORE_KEY:?}
      SECRET: ${STORE_SECRET:?}
    configs: *store-settings
    volumes: [store:/store:ro]
    command:
      - sh
      - -ec
      - |
        if garage layout show | grep -q 'layout version: 0'; then
          garage layout assign --zone local --capacity 1T "$$(garage node id --quiet | cut -d@ -f1)"
          garage layout apply --version 1
        fi
        garage key list | grep -q "$$KEY" || garage key import --yes -n florada "$$KEY" "$$SECRET"
        garage key allow --create-bucket "$$KEY"

  broker:
    image: valkey/valkey:8.1.3-bookworm
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?}
    command: [valkey-server, --requirepass, "${BROKER_PASSWORD:?}"]
    volumes: [broker:/data]
    healthcheck:
      <<: *checked
      test: valkey-cli ping | grep -q PONG

  airflow-setup:
    <<: *florada
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
    command:
      - sh
      - -ec
      - |
        airflow db migrate
        airflow pools get gpu || airflow pools set gpu 1 "Florada tasks that run the model"

  api-server:
    <<: *florada
    command:
      - sh
      - -ec
      - |
        umask 077
        printf '{"admin": "%s"}' "$$FLORADA_AIRFLOW_PASSWORD" > ~/airflow/simple_auth_manager_passwords.json.generated
        exec airflow api-server
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *checked
      test: python -c "import httpx; httpx.get('http://127.0.0.1:8080/api/v2/monitor/health').raise_for_status()"

  scheduler:
    <<: *florada
    command: airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *checked
      test: airflow jobs check --job-type SchedulerJob --local

  dag-processor:
    <<: *florada
    command: airflow dag-processor
    healthcheck:
      <<: *checked
      test: airflow jobs check --job-type DagProcessorJob --local

  worker:
    <<: *worker
    command: airflow celery worker --skip-serve-logs --concurrency 4 --queues ${WORKER_QUEUES:-default,gpu}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: airflow celery worker --skip-serve-logs --concurrency 1 --queues gpu
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

configs:
  airflow-database:
    content: CREATE DATABASE airflow;
  garage:
    content: |
      metadata_dir = "/store/metadata"
      data_dir = "/store/data"
      db_engine = "sqlite"
      replication_factor = 1
      metadata_fsync = true
      data_fsync = true
      compression_level = "none"
      rpc_bind_addr = "127.0.0.1:3901"
      rpc_public_addr = "127.0.0.1:3901"
      [s3_api]
      s3_region = "us-east-1"
      api_bind_addr = "0.0.0.0:3900"

volumes: { postgres: {}, store: {}, broker: {}, logs: {} }
