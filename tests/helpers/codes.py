"""Draws QR codes on footage."""

from dataclasses import dataclass

import cv2
import numpy as np
import zxingcpp

from tests.helpers.clips import footage


@dataclass
class Code:
    """A code with its top left corner `at` a point, quiet zone included. `module` is in pixels."""

    payload: str | bytes
    start: float = 0
    end: float = 1e9
    at: tuple = (100, 60)
    module: float = 4
    levels: tuple = (0, 255)
    velocity: tuple = (0, 0)
    mirrored: bool = False
    angle: float = 0

    def sprite(self):
        """Grey pixels, and where they are opaque."""
        barcode = zxingcpp.create_barcode(self.payload, zxingcpp.BarcodeFormat.QRCode)
        light = np.asarray(zxingcpp.write_barcode_to_image(barcode, scale=8)) > 0
        grey = np.where(light[:, ::-1] if self.mirrored else light, *self.levels[::-1]).astype(np.uint8)
        layers = np.dstack([grey, np.full_like(grey, 255)])
        if self.angle:
            layers = np.pad(layers, [(len(grey) // 4,) * 2] * 2 + [(0, 0)])
            turn = cv2.getRotationMatrix2D((len(layers) / 2,) * 2, self.angle, 1)
            layers = cv2.warpAffine(layers, turn, layers.shape[:2])
        layers = cv2.resize(layers, None, fx=self.module / 8, fy=self.module / 8, interpolation=cv2.INTER_AREA)
        return layers[..., :1], layers[..., 1:] > 127


def with_codes(codes, size=(640, 360), background=None):
    """A background for `draw_clip` that shows these codes."""
    background, sprites = background or footage(size), [code.sprite() for code in codes]

    def frame(time):
        pixels = background(time).copy()
        for code, (grey, opaque) in zip(codes, sprites, strict=True):
            if code.start - 1e-6 <= time < code.end - 1e-6:
                x, y = (round(p + v * (time - code.start)) for p, v in zip(code.at, code.velocity, strict=True))
                np.copyto(pixels[y : y + len(grey), x : x + len(grey)], grey, where=opaque)
        return pixels

    return frame
