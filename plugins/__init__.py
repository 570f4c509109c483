"""What Florada registers with Airflow."""
