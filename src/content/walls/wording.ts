// These phrases confirm evidence in the markup. They decide alone only for a page with almost no text.
import { anyOf } from "../text.js";

const anyPhrase = (phrases: string): RegExp => new RegExp(anyOf(phrases), "iu");

export const SIGN_IN = anyPhrase(String.raw`
  \b(sign|log)(ged|ed)?[ -]?(in|on)\b|authenticat|\bsso\b|welcome back|members only
  anmeld|einloggen|connexion|connecte[rz]|identifiez|inicia(r)? sesi|acceder|\baccedi|\bentrar\b|iniciar sess
  inloggen|aanmelden|logga in|logg inn|log ind|kirjaudu|zaloguj|logowanie|přihl[aá]|prihl[aá]|bejelentkez
  autentific|giriş|oturum aç|\bmasuk\b|đăng nhập|войти|войдите|вход|авториз|увійти|вхід|σύνδεση
  登录|登入|登錄|ログイン|サインイン|로그인|تسجيل الدخول|ورود|התחבר|लॉग ?इन|साइन इन|เข้าสู่ระบบ`);

/** The last words have other meanings too, so they count only as a whole label. */
export const SIGN_OUT = anyPhrase(String.raw`
  \b(sign|log)[ _-]?(out|off)\b|abmelden|ausloggen|(se |me )?déconne|cerrar sesión|(termin|encerr)ar sessão
  disconnetti|uitloggen|afmelden|logga ut|logg ut|\blog ud\b|kirjaudu ulos|wyloguj|odhl[aá]si|kijelentkez
  deconectare|çıkış yap|oturumu kapat|đăng xuất|выйти|вийти|αποσύνδεση|تسجيل الخروج|התנתק|लॉग ?आउट|साइन आउट
  ออกจากระบบ|退出|登出|ログアウト|サインアウト|로그아웃|^\s*(sair|salir|esci|keluar|çıkış|выход|вихід|注销(登录)?)\s*$`);

export const ONE_TIME_CODE = anyPhrase(String.raw`
  (verification|security|authentication|one-time|digit|confirmation) (pass)?code|enter (the|your) code
  two-(factor|step)|2-step|\b2fa\b|验证码|確認コード|認証コード|인증 ?(번호|코드)|код подтверждения
  bestätigungscode|code de vérification|código de verifica`);

export const TO_COMMENT = /\bto (comment|reply|post|leave a|join the (discussion|conversation))/i;

export const NEWSLETTER = /newsletter|subscri|waitlist|notify me|mailing list/i;

export const BOT_CHECK = anyPhrase(`
  (verify|verifying|confirm|prove|checking|sure)( that| if)? you('|’| a)re (a |not a )?(human|robot|bot|real)
  are you (a )?(human|robot|bot)|(i'm|i’m|i am) not a robot|human verification|bot (check|verification)|robot check
  checking your browser|verifying your browser|checking if the site connection|just a moment|one (more|last) step
  security (check|verification)|(unusual|suspicious) (traffic|activity)|press (&|and) hold|pardon our interruption
  (solve|complete) the (following )?(challenge|captcha|puzzle)|(enter|type) the characters|slide to (verify|complete)
  kein roboter|ein mensch|sicherheits(über)?prüfung|pas un robot|êtes (un )?humain|no (eres|soy) un robot|eres (un )?humano
  não (é|sou) um robô|non (sei|sono) un robot|geen robot|nie jesteś robotem|не робот|вы человек|проверка браузера
  人机验证|安全验证|不是机器人|請完成驗證|请完成验证|ロボットではありません|人間であること|로봇이 아닙니다|لست روبوت`);

export const BOT_REFUSAL = anyPhrase(`
  you('ve|’ve| have) been blocked|your (ip( address)?|request) (has been|was|is) (blocked|banned)
  automated (queries|requests|access|traffic)|(detected|identified) as a bot|bot (traffic|activity) detected`);
