"""The local Postgres, S3 server and Airflow."""
