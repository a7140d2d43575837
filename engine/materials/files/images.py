"""Makes pictures small enough to store, and to send to a model that can see."""

import base64
import io

from PIL import Image, ImageOps

from engine.materials.files.found import Found
from engine.materials.files.limits import LARGEST_IMAGE, LONGEST_SIDE, MOST_IMAGES
from engine.record.sources import Material
from engine.text.words import Refusal

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP")


def add_image_file(found: Found, data: bytes) -> None:
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise Refusal("material.many_pixels", name=found.name) from error
    frames = getattr(image, "n_frames", 1)
    if frames > 1 and image.format == "TIFF":
        for index in range(min(frames, MOST_IMAGES)):
            image.seek(index)
            add_image(found, image, f"p. {index + 1}")
        if frames > MOST_IMAGES:
            found.note("material.many_images", count=frames - MOST_IMAGES, limit=MOST_IMAGES)
        return
    if frames > 1 and image.format != "MPO":  # a camera's second frame is a preview
        found.note("material.first_frame")
    add_image(found, image)


def add_image(found: Found, image: Image.Image, part: str = "") -> Material:
    """Adds a picture as a source. Only its pixels are kept, and not where or when it was taken."""
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    if max(upright.size) > 3 * LONGEST_SIDE:
        found.note("material.shrunk", part)
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    for form, quality in (("png", 0), ("jpeg", 85), ("jpeg", 50), ("jpeg", 15)):
        flat.save(saved := io.BytesIO(), form, quality=quality)
        if saved.tell() <= LARGEST_IMAGE:
            break
    url = f"data:image/{form};base64,{base64.b64encode(saved.getvalue()).decode()}"
    found.materials.sources.append(Material(f"{found.title(part)} (OCR)", "image", url))
    return found.materials.sources[-1]
