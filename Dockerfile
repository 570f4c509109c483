FROM python:3.11.14-slim-bookworm
COPY --from=dxflrs/garage:v2.2.0 /garage /usr/local/bin/garage

COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --create-home florada \
    && install --directory --owner florada /home/florada/airflow/logs \
    && chown florada /home/florada/airflow \
    && ln --symbolic "$(python -c 'import florada.dags as d; print(d.__path__[0])')" /dags

USER florada
ENV AIRFLOW__CORE__DAGS_FOLDER=/dags FLORADA_WORKSPACE=/workspace
WORKDIR /workspace
