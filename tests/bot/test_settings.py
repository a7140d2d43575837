import os

import pytest

from bot.settings import speakers
from bot.settings.settings import Settings, SettingsError


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.lower() in (*Settings.model_fields, "ssl_cert_file", "https_proxy", "http_proxy"):
            monkeypatch.delenv(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_settings_files_load_however_they_were_saved(tmp_path, monkeypatch, encoding):
    (tmp_path / ".env").write_bytes(
        "OPENAI_API_KEY=“key”\r\n# 검색을 끕니다\r\nexport MOOT_SEARCH=Off\r\nPORT=1\r\n".encode(encoding)
    )
    (tmp_path / "moot.toml").write_bytes("# 관리자 설정입니다\r\n[policy]\r\nadmins = [“U1”, 42]\r\n".encode(encoding))
    monkeypatch.setenv("PORT", "2")
    settings = Settings.load()
    assert (settings.openai_api_key, settings.moot_search, settings.port) == ("key", "off", 2)
    assert settings.config.policy.admins == ["U1", "42"] and str(tmp_path / ".env") in settings.origin
    assert speakers.model_names(settings) == ["openai:gpt-6.2-sol"]  # a key alone is enough


@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        (".env", "PORT=web", "PORT: Input should be a valid integer"),
        (".env", "REDIS_URL=localhost:6379", "REDIS_URL: it should begin with redis://"),
        (".env", "MOOT_REDIS_CONNECTIONS=5", "MOOT_REDIS_CONNECTIONS: .* or equal to 6"),
        (".env", "https_proxy=socks5://127.0.0.1:1", "HTTPS_PROXY: it should look like http://HOST:PORT"),
        (".env", "HTTP_PROXY=127.0.0.1:port", "HTTP_PROXY: it should look like"),
        (".env", "SSL_CERT_FILE=ca.pem", "SSL_CERT_FILE: .*ca.pem cannot be read"),
        (".env", "SSL_CERT_FILE=.env", "SSL_CERT_FILE: .* holds no certificate"),
        (".env", "MOOT_MODELS=gpt-5.5", "PROVIDER:MODEL"),
        (".env", "MOOT_MODELS=anthropic:claude-x", "ANTHROPIC_API_KEY is not set"),
        ("moot.toml", "[policy]\nadmin = []", "policy.admin: there is no such setting"),
        ("moot.toml", "[policy", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, file, text, why):
    (tmp_path / "moot.toml").touch()
    (tmp_path / file).write_text(text)
    with pytest.raises(SettingsError, match=why):
        speakers.models(Settings.load(), print)
