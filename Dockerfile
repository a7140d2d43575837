FROM python:3.12-slim
RUN useradd --create-home moot
COPY pyproject.toml requirements.txt README.md /src/
COPY bot /src/bot
COPY jobs /src/jobs
COPY engine /src/engine
RUN pip install --no-cache-dir --constraint /src/requirements.txt /src && rm -r /src
USER moot
WORKDIR /home/moot
RUN ln -s /config/moot.toml moot.toml && mkdir -p .local/share/moot
# The embedded Redis keeps the debates here when there is no REDIS_URL.
VOLUME /home/moot/.local/share/moot
# A container's loopback cannot be reached, so `--publish` decides who can connect.
ENV MOOT_HOST=0.0.0.0
EXPOSE 3000
ENTRYPOINT ["moot"]
CMD ["serve"]
